/* A temporary file, for what a stage needs of every rank again at the end. Write it all, then read
 * it back any number of times. The job closes it, and fails if it could not be written or read. */
#ifndef RS_OUTPUT_REDUCE_SPILL_H
#define RS_OUTPUT_REDUCE_SPILL_H

#include <stdbool.h>
#include <stddef.h>

/* For the job: puts a spill at the head of a list. Its file, made in `directory` only if it
 * outgrows memory, has no name. The directory's name must outlive it. */
struct rs_spill *rs_spill_new(const char *directory, struct rs_spill *list);

/* For the job: frees the list. Returns 0, or the errno of a failure. */
int rs_spills_close(struct rs_spill *list);

void rs_spill_write(struct rs_spill *spill, const void *data, size_t size);
void rs_spill_rewind(struct rs_spill *spill);

/* False at the end. */
bool rs_spill_read(struct rs_spill *spill, void *data, size_t size);

#endif

/* A temporary file, for what a stage needs of every rank again at the end. Write it all, then read
 * it back any number of times. The job closes it, and fails if it could not be written or read. */
#ifndef RS_OUTPUT_SPILL_H
#define RS_OUTPUT_SPILL_H

#include <stdbool.h>
#include <stddef.h>

struct rs_spill;

void rs_spill_write(struct rs_spill *spill, const void *data, size_t size);
void rs_spill_rewind(struct rs_spill *spill);

/* False at the end. */
bool rs_spill_read(struct rs_spill *spill, void *data, size_t size);

#endif

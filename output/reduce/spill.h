/* Bytes that are needed again later. They stay in memory while a node has few, and go on in a
 * temporary file without a name. The job fails if that could not be written or read. */
#ifndef RS_OUTPUT_REDUCE_SPILL_H
#define RS_OUTPUT_REDUCE_SPILL_H

#include <stdbool.h>
#include <stddef.h>

struct rs_spill;

/* Appends, and returns where the data starts. */
size_t rs_spill_write(struct rs_spill *spill, const void *data, size_t size);

/* Sets where reading goes on. */
void rs_spill_seek(struct rs_spill *spill, size_t position);

/* False, with zeroes, at the end or after a failure. */
bool rs_spill_read(struct rs_spill *spill, void *data, size_t size);

/* For the merge: all of its spills. Start from zeroes. */
struct rs_spills {
    const char *directory; /* for the files; if it is NULL or refuses them, TMPDIR */
    int error;             /* the errno of the first failure */
    size_t in_memory;
    struct rs_spill *first;
};

struct rs_spill *rs_spill_new(struct rs_spills *spills);
void rs_spills_free(struct rs_spills *spills);

#endif

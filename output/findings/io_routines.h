/* Recognises the routines of languages and libraries that convert data or move it to files. */
#ifndef RS_OUTPUT_FINDINGS_IO_ROUTINES_H
#define RS_OUTPUT_FINDINGS_IO_ROUTINES_H

#include "output/read/rank.h"

/* A stack has the highest of its routines' purposes. */
enum rs_io_purpose {
    RS_NO_IO,
    RS_MAYBE_IO,     /* a language's runtime, without a symbol */
    RS_IO_LIBRARY,   /* such as HDF5, which reads too */
    RS_IO_PREPARING, /* buffers or compresses what is written */
    RS_IO_TEXT,      /* formats it */
    RS_IO_PARSING,   /* turns text into values */
    RS_IO_PURPOSES,
};

/* Start from zeroes. */
struct rs_io_routines {
    uint8_t *purposes; /* by routine: 0 if unknown, else the purpose plus 1 */
    size_t capacity;
    struct rs_index lines; /* to whether a script's line writes */
};

/* For each rank, before its routines are asked for. */
void rs_io_routines_learn(struct rs_io_routines *known, const struct rs_rank *rank);

enum rs_io_purpose rs_io_purpose(struct rs_io_routines *known, uint32_t routine);

/* Whether the text of a script's "file:line" calls write or print. An interpreter's own formatting
 * leaves no frame, so nothing else tells. False if the file cannot be read. */
bool rs_script_line_writes(struct rs_io_routines *known, const struct rs_rank *rank, rs_text line);

void rs_io_routines_free(struct rs_io_routines *known);

#endif

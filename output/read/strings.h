/* Strings, kept once for the process, so that equal text has an equal number on every rank. */
#ifndef RS_OUTPUT_READ_STRINGS_H
#define RS_OUTPUT_READ_STRINGS_H

#include "base/compiler.h"

#include <stddef.h>
#include <stdint.h>

typedef uint32_t rs_text; /* small and dense; 0 is "" */

/* NULL counts as "". Bytes that are not UTF-8 become \xNN. */
rs_text rs_intern(const char *string);
rs_text rs_intern_format(const char *format, ...) RS_PRINTF(1, 2);

/* The number of a string that has been interned, else 0. */
rs_text rs_text_find(const char *string);

/* Valid UTF-8, which never moves. It may hold control characters: print it through print.h. */
const char *rs_string(rs_text text);

struct rs_text_usage {
    size_t count, bytes;
};
struct rs_text_usage rs_text_usage(void);

/* Frees all strings. See rs_rank_forget_all. */
void rs_text_forget_all(void);

#endif

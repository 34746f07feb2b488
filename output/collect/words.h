/* A command line under construction. A zeroed one is empty. */
#ifndef RS_OUTPUT_COLLECT_WORDS_H
#define RS_OUTPUT_COLLECT_WORDS_H

#include "core/compiler.h"

#include <stddef.h>

struct rs_words {
    const char **items; /* followed by NULL, once there is one */
    size_t count, capacity;
};

void rs_words_add(struct rs_words *words, const char *format, ...) RS_PRINTF(2, 3);

/* Adds copies of the words before the first NULL. `more` may be NULL. */
void rs_words_extend(struct rs_words *words, const char *const more[]);

/* Adds the pieces of `text` that lie between any of the separators. */
void rs_words_split(struct rs_words *words, const char *text, const char *separators);

void rs_words_free(struct rs_words *words);

#endif

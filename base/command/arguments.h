/* A command line under construction. A zeroed one is empty. */
#ifndef RS_BASE_COMMAND_ARGUMENTS_H
#define RS_BASE_COMMAND_ARGUMENTS_H

#include "base/compiler.h"

#include <stddef.h>

struct rs_arguments {
    const char **items; /* followed by NULL, once there is one */
    size_t count, capacity;
};

void rs_arguments_add(struct rs_arguments *arguments, const char *format, ...) RS_PRINTF(2, 3);

/* Adds copies of the arguments before the first NULL. `more` may be NULL. */
void rs_arguments_extend(struct rs_arguments *arguments, const char *const more[]);

/* Adds the pieces of `text` that lie between any of the separators. */
void rs_arguments_split(struct rs_arguments *arguments, const char *text, const char *separators);

void rs_arguments_free(struct rs_arguments *arguments);

#endif

/* Which functions RANKSCOPE_INCLUDE and RANKSCOPE_EXCLUDE leave to be timed. Thread-safe; keeps
 * errno. Without patterns, these answer at once. */
#ifndef RS_ADAPTERS_HOOKS_SELECTION_H
#define RS_ADAPTERS_HOOKS_SELECTION_H

#include <stdbool.h>

/* The first time for a function, it asks rankscope-select. */
bool rs_selects_address(const void *function);
bool rs_selects_name(const char *name, const char *file);

/* Lets the helper go, and warns if RANKSCOPE_INCLUDE matched nothing. */
void rs_selection_finish(void);

#endif

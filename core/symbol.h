/* Finding the definition that one of ours hides. */
#ifndef RS_CORE_SYMBOL_H
#define RS_CORE_SYMBOL_H

#include "base/compiler.h"

#include <stdbool.h>

/* The next definition in the loader's order, or else one in a library that was opened with
 * RTLD_LOCAL; or NULL. It lasts for as long as its library is loaded. Keeps errno. */
void *rs_next_symbol(const char *name) RS_SHARED(next_symbol);

/* Whether another copy of Rankscope comes first, as when a site preloads us into a program that is
 * linked with us statically. This copy then only passes calls on. Keeps errno. */
bool rs_is_spare_copy(void);

/* The first definition that `accepts` takes, trying each loaded library with its own dependencies.
 * It is given dlopen's handle. Call this within a slow path. */
void *rs_find_symbol(const char *name,
                     bool (*accepts)(void *library, const char *name, const void *symbol));

/* Keeps the module that holds an address loaded. */
void rs_keep_loaded(const void *code);

#endif

/* What can be told of the module that asks for its tool. It is known by the address of the constant
 * text that it asks with, which no tail call or inlining changes. Call these within a slow path. */
#ifndef RS_ADAPTERS_ANNOTATIONS_ASKER_H
#define RS_ADAPTERS_ANNOTATIONS_ASKER_H

#include <stdbool.h>
#include <stddef.h>

/* Whether this text is among its constants too. */
bool rs_asker_has_text(const char *question, const char *text);

/* Whether is_it accepts any `size` bytes among its initialised variables, aligned as a pointer. */
bool rs_asker_has_variable(const char *question, bool (*is_it)(const void *), size_t size);

/* Sets the address of each name that it defines, and NULL for the others. A library that was linked
 * in statically exports nothing, so this reads the file's own table, unless that was stripped. */
void rs_asker_symbols(const char *question, const char *const names[], void *addresses[],
                      size_t count);

#endif

/* Memory for the commands that write profiles. If it runs out they exit with a message, which
 * leaves the records in the spool; so nothing here returns NULL. Release with free. */
#ifndef RS_BASE_COMMAND_MEMORY_H
#define RS_BASE_COMMAND_MEMORY_H

#include "base/compiler.h"

#include <stdarg.h>
#include <stddef.h>

/* Returns its argument, the result of any allocation, unless that is NULL. */
void *rs_checked(void *allocated) __attribute__((returns_nonnull));

/* Zeroed. */
void *rs_allocate(size_t count, size_t size) __attribute__((returns_nonnull));

/* Returns `array` (may be NULL) with room for `count` items, at least one; new room is zeroed. */
void *rs_reserve(void *array, size_t *capacity, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* A new string. */
char *rs_format(const char *format, ...) RS_PRINTF(1, 2) __attribute__((returns_nonnull));
char *rs_format_list(const char *format, va_list arguments) RS_PRINTF(1, 0);

#endif

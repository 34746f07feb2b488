#include "base/command/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *rs_checked(void *allocated)
{
    if (!allocated) {
        fputs("rankscope: out of memory while writing the profile\n", stderr);
        exit(EXIT_FAILURE);
    }
    return allocated;
}

void *rs_allocate(size_t count, size_t size)
{
    return rs_checked(calloc(count ? count : 1, size ? size : 1));
}

void *rs_reserve(void *array, size_t *capacity, size_t count, size_t size)
{
    if (array && count <= *capacity)
        return array;
    size_t grown = *capacity + *capacity / 2 + 8;
    if (grown < count)
        grown = count;
    char *larger = rs_checked(reallocarray(array, grown, size ? size : 1));
    memset(larger + *capacity * size, 0, (grown - *capacity) * size);
    *capacity = grown;
    return larger;
}

char *rs_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = rs_format_list(format, arguments);
    va_end(arguments);
    return string;
}

char *rs_format_list(const char *format, va_list arguments)
{
    char *string = NULL;
    return rs_checked(vasprintf(&string, format, arguments) < 0 ? NULL : string);
}

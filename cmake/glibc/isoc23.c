/* From 2.38, glibc's headers send these calls to versions that also read 0b101 as a number, which
 * we do not need. Those headers are left out here, so that the plain names mean the old versions.
 */
#include <stdarg.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names */
#define CONVERSION(type, name) \
    type name(const char *text, char **end, int base); \
    type __isoc23_##name(const char *text, char **end, int base) \
    { \
        return name(text, end, base); \
    }

CONVERSION(long, strtol)
CONVERSION(long long, strtoll)
CONVERSION(unsigned long, strtoul)
CONVERSION(unsigned long long, strtoull)
CONVERSION(__INTMAX_TYPE__, strtoimax)
CONVERSION(__UINTMAX_TYPE__, strtoumax)

#define SCAN(name) \
    int __isoc99_v##name(const void *source, const char *format, va_list arguments); \
    int __isoc23_v##name(const void *source, const char *format, va_list arguments) \
    { \
        return __isoc99_v##name(source, format, arguments); \
    } \
    int __isoc23_##name(const void *source, const char *format, ...) \
    { \
        va_list arguments; \
        va_start(arguments, format); \
        int result = __isoc99_v##name(source, format, arguments); \
        va_end(arguments); \
        return result; \
    }

SCAN(sscanf)
SCAN(fscanf)
/* NOLINTEND(bugprone-macro-parentheses) */

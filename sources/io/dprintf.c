/* The variadic form of functions.def's __vdprintf_chk. */
#include "base/compiler.h"

#include <stdarg.h>

int __vdprintf_chk(int descriptor, int flag, const char *format, va_list arguments) RS_EXPORT;

RS_EXPORT __attribute__((weak)) int __dprintf_chk(int descriptor, int flag, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int result = __vdprintf_chk(descriptor, flag, format, arguments);
    va_end(arguments);
    return result;
}

/* The variadic forms of functions.def's vdprintf. stdio.h is left out: it may redefine them. */
#include "base/compiler.h"

#include <stdarg.h>

int vdprintf(int descriptor, const char *format, va_list arguments) RS_EXPORT;
int __vdprintf_chk(int descriptor, int flag, const char *format, va_list arguments) RS_EXPORT;

RS_EXPORT __attribute__((weak)) int dprintf(int descriptor, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int result = vdprintf(descriptor, format, arguments);
    va_end(arguments);
    return result;
}

RS_EXPORT __attribute__((weak)) int __dprintf_chk(int descriptor, int flag, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int result = __vdprintf_chk(descriptor, flag, format, arguments);
    va_end(arguments);
    return result;
}

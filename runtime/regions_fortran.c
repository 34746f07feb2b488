/* What the module of rankscope.f90 calls. A string's length follows the arguments; compilers pass
 * it as an int or a size_t, and either reads right as an int. */
#include "base/compiler.h"
#include "rankscope.h"

static size_t without_blanks(const char *name, int length)
{
    while (length > 0 && name[length - 1] == ' ')
        length--;
    return length > 0 ? (size_t)length : 0;
}

static void report(int *status, int result)
{
    if (status)
        *status = result;
}

RS_EXPORT void rankscope_fortran_register_(const char *name, rankscope_handle *handle, int length)
{
    *handle = rankscope_register_n(name, without_blanks(name, length));
}

RS_EXPORT void rankscope_fortran_start_(const char *name, int *status, int length)
{
    report(status, rankscope_start_n(name, without_blanks(name, length)));
}

RS_EXPORT void rankscope_fortran_stop_(const char *name, int *status, int length)
{
    report(status, rankscope_stop_n(name, without_blanks(name, length)));
}

RS_EXPORT void rankscope_fortran_start_handle_(const rankscope_handle *handle, int *status)
{
    report(status, rankscope_start_handle(*handle));
}

RS_EXPORT void rankscope_fortran_stop_handle_(const rankscope_handle *handle, int *status)
{
    report(status, rankscope_stop_handle(*handle));
}

/* Fortran entry points that both dialects have alike. Those that ask about a name stand
 * beside C's, which call them with the length RS_GPTL_TERMINATED. The lengths of strings come last;
 * compilers pass them as 4 or 8 bytes, and an int reads both. */
#include "adapters/gptl/error.h"
#include "adapters/gptl/events.h"
#include "adapters/gptl/sync.h"
#include "include/rankscope/gptl/gptlmpi.h"
#include "include/rankscope/gptl_shared.h"

#include <limits.h>
#include <stdio.h>

/* A string that is too long stays so, for the C function to refuse. */
static const char *terminated(const char *chars, int length, char buffer[PATH_MAX + 1])
{
    struct rs_gptl_text text = rs_gptl_fortran_text(chars, length);
    snprintf(buffer, PATH_MAX + 1, "%.*s", (int)text.length, text.chars);
    return buffer;
}

static void pad(char *chars, int length)
{
    size_t used = strnlen(chars, length);
    memset(chars + used, ' ', length - used);
}

RS_EXPORT int gptlsetoption_(const int *option, const int *value)
{
    return GPTLsetoption(*option, *value);
}

RS_EXPORT int gptlsetutr_(const int *clock)
{
    return GPTLsetutr(*clock);
}

RS_EXPORT int gptlpr_(const int *id)
{
    return GPTLpr(*id);
}

RS_EXPORT int gptlpr_file_(const char *path, int length)
{
    char buffer[PATH_MAX + 1];
    return GPTLpr_file(terminated(path, length, buffer));
}

RS_EXPORT int gptlpr_summary_(const int *comm)
{
    return GPTLpr_summary(rs_gptl_fortran_comm(*comm));
}

RS_EXPORT int gptlpr_summary_file_(const int *comm, const char *path, int length)
{
    char buffer[PATH_MAX + 1];
    return GPTLpr_summary_file(rs_gptl_fortran_comm(*comm), terminated(path, length, buffer));
}

RS_EXPORT int gptlbarrier_(const int *comm, const char *name, int length)
{
    return rs_gptl_barrier(rs_gptl_fortran_comm(*comm), rs_gptl_fortran_text(name, length));
}

RS_EXPORT int gptlget_nregions_(const int *thread, int *count)
{
    return GPTLget_nregions(*thread, count);
}

RS_EXPORT int gptlget_regionname_(const int *thread, const int *index, char *name, int length)
{
    if (GPTLget_regionname(*thread, *index, name, length) != 0)
        return -1;
    pad(name, length);
    return 0;
}

RS_EXPORT int gptlprint_memusage_(const char *label, int length)
{
    char buffer[PATH_MAX + 1];
    return GPTLprint_memusage(terminated(label, length, buffer));
}

RS_EXPORT int gptlevent_code_to_name_(const int *code, char *name, int length)
{
    char found[RS_GPTL_EVENT_NAME_SIZE];
    if (GPTLevent_code_to_name(*code, found) != 0)
        return -1;
    if (strlen(found) > (size_t)length)
        return rs_gptl_fail(RS_GPTL_BAD_EVENT, "%s does not fit in %d characters", found, length);
    strncpy(name, found, length);
    pad(name, length);
    return 0;
}

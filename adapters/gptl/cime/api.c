/* The C and Fortran entry points that are the CIME/E3SM fork's own. */
#include "adapters/gptl/error.h"
#include "adapters/gptl/lifecycle.h"
#include "adapters/gptl/memory.h"
#include "adapters/gptl/query.h"
#include "adapters/gptl/quick.h"
#include "adapters/gptl/setoption.h"
#include "include/rankscope/gptl-cime/gptl.h"

#include <limits.h>

/* Unlike a name, a prefix keeps its blanks. */
static struct rs_gptl_text counted(const char *chars, int length)
{
    return (struct rs_gptl_text){chars, chars && length > 0 ? strnlen(chars, length) : 0};
}

RS_GPTL_SLOW int start_handle(const char *name, int length, void **handle)
{
    if (!handle)
        return rs_gptl_fail_null("GPTLstart_handle");
    uintptr_t number = (uintptr_t)*handle;
    bool empty = !number;
    int result = rs_gptl_start(rs_gptl_text_of(name, length), &number);
    if (empty)
        *handle = (void *)number;
    return result;
}

RS_GPTL_SLOW int stop_handle(const char *name, int length, void *const *handle)
{
    return handle ? rs_gptl_stop(rs_gptl_text_of(name, length), (uintptr_t)*handle)
                  : rs_gptl_fail_null("GPTLstop_handle");
}

RS_EXPORT int GPTLstartf(const char *name, int length)
{
    return gptlstart_(name, length);
}

RS_EXPORT int GPTLstopf(const char *name, int length)
{
    return gptlstop_(name, length);
}

RS_EXPORT int GPTLstart_handle(const char *name, void **handle)
{
    if (RS_LIKELY(handle && rs_gptl_start_checked(name, (uintptr_t)*handle)))
        return 0;
    return start_handle(name, RS_GPTL_TERMINATED, handle);
}

RS_EXPORT int GPTLstartf_handle(const char *name, int length, void **handle)
{
    if (RS_LIKELY(handle && rs_gptl_start_checked(name, (uintptr_t)*handle)))
        return 0;
    return start_handle(name, length, handle);
}

RS_EXPORT int gptlstart_handle_(const char *name, void **handle, int length)
{
    return GPTLstartf_handle(name, length, handle);
}

RS_EXPORT int GPTLstop_handle(const char *name, void **handle)
{
    if (RS_LIKELY(handle && rs_gptl_stop_checked(name, (uintptr_t)*handle)))
        return 0;
    return stop_handle(name, RS_GPTL_TERMINATED, handle);
}

RS_EXPORT int GPTLstopf_handle(const char *name, int length, void **handle)
{
    if (RS_LIKELY(handle && rs_gptl_stop_checked(name, (uintptr_t)*handle)))
        return 0;
    return stop_handle(name, length, handle);
}

RS_EXPORT int gptlstop_handle_(const char *name, void **handle, int length)
{
    return GPTLstopf_handle(name, length, handle);
}

RS_EXPORT int GPTLstartstop_vals(const char *name, double seconds, int calls)
{
    return rs_gptl_inject(rs_gptl_c_text(name), seconds, calls);
}

RS_EXPORT int GPTLstartstop_valsf(const char *name, int length, double seconds, int calls)
{
    return rs_gptl_inject(rs_gptl_fortran_text(name, length), seconds, calls);
}

RS_EXPORT int gptlstartstop_vals_(const char *name, const double *seconds, const int *calls,
                                  int length)
{
    return GPTLstartstop_valsf(name, length, *seconds, *calls);
}

RS_EXPORT int GPTLprefix_set(const char *prefix)
{
    return rs_gptl_prefix_set(rs_gptl_c_text(prefix));
}

RS_EXPORT int GPTLprefix_setf(const char *prefix, int length)
{
    return rs_gptl_prefix_set(counted(prefix, length));
}

RS_EXPORT int GPTLprefix_unset(void)
{
    return GPTLprefix_set("");
}

RS_EXPORT int GPTLprint_mode_query(void)
{
    return rs_gptl_options[RS_GPTL_PRINT_MODE];
}

RS_EXPORT int GPTLprint_mode_set(int mode)
{
    return rs_gptl_option_set(RS_GPTL_PRINT_MODE, mode);
}

RS_EXPORT int gptlprint_mode_set_(const int *mode)
{
    return GPTLprint_mode_set(*mode);
}

RS_EXPORT int GPTLpr_set_append(void)
{
    return GPTLprint_mode_set(GPTLprint_append);
}

RS_EXPORT int GPTLpr_set_write(void)
{
    return GPTLprint_mode_set(GPTLprint_write);
}

RS_EXPORT int GPTLpr_query_append(void)
{
    return GPTLprint_mode_query() == GPTLprint_append;
}

RS_EXPORT int GPTLpr_query_write(void)
{
    return GPTLprint_mode_query() == GPTLprint_write;
}

RS_EXPORT int GPTLpr(int id)
{
    if (id < 0 || id > 999999)
        return rs_gptl_fail(RS_GPTL_BAD_FILE, "GPTLpr takes an id from 0 to 999999, not %d", id);
    char path[32];
    snprintf(path, sizeof path, "timing.%d", id);
    return GPTLpr_file(path);
}

RS_EXPORT int GPTLquerycounters(const char *name, int thread, long long *counters)
{
    return rs_gptl_get_counters(rs_gptl_c_text(name), thread, counters);
}

RS_EXPORT int gptlquerycounters_(const char *name, const int *thread, long long *counters,
                                 int length)
{
    return rs_gptl_get_counters(rs_gptl_fortran_text(name, length), *thread, counters);
}

static int as_int(long kilobytes)
{
    return kilobytes < INT_MAX ? (int)kilobytes : INT_MAX;
}

RS_EXPORT int GPTLget_memusage(int *size, int *resident, int *shared, int *text, int *data)
{
    if (!size || !resident || !shared || !text || !data)
        return rs_gptl_fail_null(__func__);
    struct rs_gptl_memory memory;
    int result = rs_gptl_memory_now(&memory);
    *size = as_int(memory.size);
    *resident = as_int(memory.resident);
    *shared = as_int(memory.shared);
    *text = as_int(memory.text);
    *data = as_int(memory.data);
    return result;
}

RS_EXPORT int GPTLprint_memusage(const char *label)
{
    struct rs_gptl_memory memory;
    if (!label)
        return rs_gptl_fail_null(__func__);
    if (rs_gptl_memory_now(&memory) != 0)
        return -1;
    printf("%s sysmem size=%.1f MB rss=%.1f MB share=%.1f MB text=%.1f MB datastack=%.1f MB\n",
           label, rs_gptl_megabytes(memory.size), rs_gptl_megabytes(memory.resident),
           rs_gptl_megabytes(memory.shared), rs_gptl_megabytes(memory.text),
           rs_gptl_megabytes(memory.data));
    return 0;
}

RS_GPTL_FORTRAN_TOO(GPTLprefix_setf, gptlprefix_set_);
RS_GPTL_FORTRAN_TOO(GPTLprefix_unset, gptlprefix_unset_);
RS_GPTL_FORTRAN_TOO(GPTLprint_mode_query, gptlprint_mode_query_);
RS_GPTL_FORTRAN_TOO(GPTLpr_set_append, gptlpr_set_append_);
RS_GPTL_FORTRAN_TOO(GPTLpr_set_write, gptlpr_set_write_);
RS_GPTL_FORTRAN_TOO(GPTLpr_query_append, gptlpr_query_append_);
RS_GPTL_FORTRAN_TOO(GPTLpr_query_write, gptlpr_query_write_);
RS_GPTL_FORTRAN_TOO(GPTLget_memusage, gptlget_memusage_);

/* The C and Fortran entry points that are GPTL 8.1.1's own. */
#include "adapters/gptl/error.h"
#include "adapters/gptl/lifecycle.h"
#include "adapters/gptl/lookup.h"
#include "adapters/gptl/memory.h"
#include "adapters/gptl/query.h"
#include "adapters/gptl/quick.h"
#include "adapters/gptl/usage.h"
#include "include/rankscope/gptl/gptl.h"

static int init_handle(struct rs_gptl_text name, int *handle)
{
    if (!name.chars || !handle)
        return rs_gptl_fail_null("GPTLinit_handle");
    *handle = (int)rs_gptl_handle_add(name);
    return 0;
}

RS_GPTL_SLOW int start_handle(const char *name, int length, int *handle)
{
    if (!handle)
        return rs_gptl_fail_null("GPTLstart_handle");
    uintptr_t wide = (unsigned)*handle;
    bool empty = !wide;
    int result = rs_gptl_start(rs_gptl_text_of(name, length), &wide);
    if (empty)
        *handle = (int)wide;
    return result;
}

RS_GPTL_SLOW int stop_handle(const char *name, int length, const int *handle)
{
    return handle ? rs_gptl_stop(rs_gptl_text_of(name, length), (unsigned)*handle)
                  : rs_gptl_fail_null("GPTLstop_handle");
}

RS_EXPORT int GPTLinit_handle(const char *name, int *handle)
{
    return init_handle(rs_gptl_c_text(name), handle);
}

RS_EXPORT int gptlinit_handle_(const char *name, int *handle, int length)
{
    return init_handle(rs_gptl_fortran_text(name, length), handle);
}

RS_EXPORT int GPTLstart_handle(const char *name, int *handle)
{
    if (RS_LIKELY(handle && rs_gptl_start_checked(name, (unsigned)*handle)))
        return 0;
    return start_handle(name, RS_GPTL_TERMINATED, handle);
}

RS_EXPORT int gptlstart_handle_(const char *name, int *handle, int length)
{
    if (RS_LIKELY(rs_gptl_start_checked(name, (unsigned)*handle)))
        return 0;
    return start_handle(name, length, handle);
}

RS_EXPORT int GPTLstop_handle(const char *name, int *handle)
{
    if (RS_LIKELY(handle && rs_gptl_stop_checked(name, (unsigned)*handle)))
        return 0;
    return stop_handle(name, RS_GPTL_TERMINATED, handle);
}

RS_EXPORT int gptlstop_handle_(const char *name, const int *handle, int length)
{
    if (RS_LIKELY(rs_gptl_stop_checked(name, (unsigned)*handle)))
        return 0;
    return stop_handle(name, length, handle);
}

RS_EXPORT int GPTLstartstop_val(const char *name, double seconds)
{
    return rs_gptl_inject(rs_gptl_c_text(name), seconds, 1);
}

RS_EXPORT int gptlstartstop_val_(const char *name, const double *seconds, int length)
{
    return rs_gptl_inject(rs_gptl_fortran_text(name, length), *seconds, 1);
}

RS_EXPORT int GPTLreset_timer(const char *name)
{
    return rs_gptl_reset_timer(rs_gptl_c_text(name));
}

RS_EXPORT int gptlreset_timer_(const char *name, int length)
{
    return rs_gptl_reset_timer(rs_gptl_fortran_text(name, length));
}

RS_EXPORT int GPTLpr(int id)
{
    char path[32] = "stderr";
    if (id >= 0 && id <= 999999)
        snprintf(path, sizeof path, "timing.%06d", id);
    return GPTLpr_file(path);
}

RS_EXPORT int GPTLget_wallclock_latest(const char *name, int thread, double *seconds)
{
    return rs_gptl_get_latest(rs_gptl_c_text(name), thread, seconds);
}

RS_EXPORT int gptlget_wallclock_latest_(const char *name, const int *thread, double *seconds,
                                        int length)
{
    return rs_gptl_get_latest(rs_gptl_fortran_text(name, length), *thread, seconds);
}

RS_EXPORT int GPTLget_count(const char *name, int thread, int *count)
{
    return rs_gptl_get_count(rs_gptl_c_text(name), thread, count);
}

RS_EXPORT int gptlget_count_(const char *name, const int *thread, int *count, int length)
{
    return rs_gptl_get_count(rs_gptl_fortran_text(name, length), *thread, count);
}

RS_EXPORT int GPTLget_threadwork(const char *name, double *most, double *imbalance)
{
    return rs_gptl_get_threadwork(rs_gptl_c_text(name), most, imbalance);
}

RS_EXPORT int gptlget_threadwork_(const char *name, double *most, double *imbalance, int length)
{
    return rs_gptl_get_threadwork(rs_gptl_fortran_text(name, length), most, imbalance);
}

RS_EXPORT int GPTLget_memusage(float *peak)
{
    if (!peak)
        return rs_gptl_fail_null(__func__);
    *peak = (float)rs_gptl_megabytes(rs_gptl_memory_peak());
    return 0;
}

RS_EXPORT int GPTLget_procsiz(float *size, float *resident)
{
    if (!size || !resident)
        return rs_gptl_fail_null(__func__);
    struct rs_gptl_memory memory;
    int result = rs_gptl_memory_now(&memory);
    *size = (float)rs_gptl_megabytes(memory.size);
    *resident = (float)rs_gptl_megabytes(memory.resident);
    return result;
}

RS_EXPORT int GPTLprint_memusage(const char *label)
{
    if (!label)
        return rs_gptl_fail_null(__func__);
    printf("%s: %s rss=%f MB\n", __func__, label, rs_gptl_megabytes(rs_gptl_memory_peak()));
    return 0;
}

RS_EXPORT int GPTLprint_rusage(const char *label)
{
    if (!label)
        return rs_gptl_fail_null(__func__);
    struct rs_gptl_cpu cpu = rs_gptl_cpu_now();
    printf("%s: %s usr=%f s sys=%f s rss=%f MB\n", __func__, label, rs_gptl_cpu_seconds(cpu.user),
           rs_gptl_cpu_seconds(cpu.system), rs_gptl_megabytes(rs_gptl_memory_peak()));
    return 0;
}

RS_EXPORT int GPTLnum_errors(void)
{
    return rs_gptl_error_count();
}

RS_EXPORT int GPTLnum_warn(void)
{
    return rs_gptl_warning_count();
}

RS_GPTL_FORTRAN_TOO(GPTLget_memusage, gptlget_memusage_);
RS_GPTL_FORTRAN_TOO(GPTLget_procsiz, gptlget_procsiz_);
RS_GPTL_FORTRAN_TOO(GPTLnum_errors, gptlnum_errors_);
RS_GPTL_FORTRAN_TOO(GPTLnum_warn, gptlnum_warn_);

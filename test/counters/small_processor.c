/* Built as libpapi.so.small over the real PAPI, it makes any machine look like one with presets and
 * two counters. Each preset is really one of the kernel's clocks, so all count nanoseconds and
 * every ratio is near 1, but for PAPI_L1_DCM, which counts page faults. PAPI_LST_INS is missing. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <papi.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

enum { COUNTERS = 2 };

static const struct {
    const char *preset, *real;
} presets[] = {
    {"PAPI_TOT_INS", "perf::TASK-CLOCK"},        {"PAPI_TOT_CYC", "perf::CPU-CLOCK"},
    {"PAPI_FP_OPS", "perf::TASK-CLOCK:u=1"},     {"PAPI_L1_DCA", "perf::CPU-CLOCK:u=1"},
    {"PAPI_L2_TCM", "perf::TASK-CLOCK:u=1:k=0"}, {"PAPI_L2_TCA", "perf::CPU-CLOCK:u=1:k=0"},
    {"PAPI_L3_TCM", "perf::TASK-CLOCK:k=0:u=1"}, {"PAPI_L3_TCR", "perf::CPU-CLOCK:k=0:u=1"},
    {"PAPI_L1_DCM", "perf::PAGE-FAULTS"},
};

/* The kernel's generic hardware events become clocks too, which lets PAPI attach to threads. */
long syscall(long number, ...)
{
    long arguments[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        arguments[i] = va_arg(list, long);
    va_end(list);
    struct perf_event_attr *event = (struct perf_event_attr *)arguments[0];
    if (number == SYS_perf_event_open && event->type == PERF_TYPE_HARDWARE) {
        event->type = PERF_TYPE_SOFTWARE;
        event->config = PERF_COUNT_SW_TASK_CLOCK;
    }
    return REAL(syscall)(number, arguments[0], arguments[1], arguments[2], arguments[3],
                         arguments[4], arguments[5]);
}

int PAPI_library_init(int version)
{
    return getenv("PAPI_IS_BROKEN") ? PAPI_ESYS : REAL(PAPI_library_init)(version);
}

int PAPI_event_name_to_code(const char *name, int *code)
{
    for (size_t i = 0; i < sizeof presets / sizeof *presets; i++)
        if (strcmp(name, presets[i].preset) == 0)
            return REAL(PAPI_event_name_to_code)(presets[i].real, code);
    return strncmp(name, "PAPI_", 5) == 0 ? PAPI_ENOEVNT
                                          : REAL(PAPI_event_name_to_code)(name, code);
}

int PAPI_add_event(int set, int code)
{
    return PAPI_num_events(set) >= COUNTERS ? PAPI_ECNFLCT : REAL(PAPI_add_event)(set, code);
}

/* With PAPI_IS_SLOW, events have names that libpfm lacks, so that only PAPI can count them. */
int PAPI_get_event_info(int code, PAPI_event_info_t *info)
{
    int result = REAL(PAPI_get_event_info)(code, info);
    if (getenv("PAPI_IS_SLOW"))
        strcpy(info->symbol, "unknown");
    return result;
}

/* With PAPI_IS_SLOW, a set takes three turns' time to start, and every event counts wall time. */
static long long started_at[64];

int PAPI_start(int set)
{
    if (getenv("PAPI_IS_SLOW"))
        usleep(30000);
    int result = REAL(PAPI_start)(set);
    started_at[set] = PAPI_get_real_nsec();
    return result;
}

int PAPI_read(int set, long long *values)
{
    if (!getenv("PAPI_IS_SLOW"))
        return REAL(PAPI_read)(set, values);
    for (int i = 0; i < PAPI_num_events(set); i++)
        values[i] = PAPI_get_real_nsec() - started_at[set];
    return PAPI_OK;
}

/* With PAPI_IS_UNCORE, the kernel's events pass for those of a component that counts the node. */
const PAPI_component_info_t *PAPI_get_component_info(int component)
{
    static const PAPI_component_info_t uncore = {.name = "perf_event_uncore"};
    return component == 0 && getenv("PAPI_IS_UNCORE") ? &uncore
                                                      : REAL(PAPI_get_component_info)(component);
}

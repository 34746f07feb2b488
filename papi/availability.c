#include "papi/availability.h"

#include "papi/set.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

int rs_try_codes(const int *codes, size_t count, long long *first)
{
    long long values[RS_MAX_COUNTERS];
    struct rs_open_set set;
    int result = rs_set_open(&set, codes, count, 0);
    if (result == PAPI_OK)
        result = rs_set_start(&set);
    if (result == PAPI_OK)
        result = rs_set_read(&set, first ? first : values);
    rs_set_close(&set);
    return result;
}

static void explain_permission(char *reason, int highest_level)
{
    char level[16] = "unknown";
    FILE *file = fopen("/proc/sys/kernel/perf_event_paranoid", "re");
    if (file && fgets(level, sizeof level, file))
        level[strcspn(level, "\n")] = '\0';
    if (file)
        fclose(file);
    snprintf(reason, RS_REASON_SIZE,
             "the kernel forbids it (perf_event_paranoid is %s); ask the administrators for "
             "'sysctl kernel.perf_event_paranoid=%d', and in a container for CAP_PERFMON",
             level, highest_level);
}

static bool kernel_refuses(char *reason)
{
    int answer = rs_kernel_answer(false);
    if (answer == EACCES || answer == EPERM)
        explain_permission(reason, 2);
    else if (answer)
        snprintf(reason, RS_REASON_SIZE,
                 "perf_event_open fails here (%s); use a node whose kernel offers it",
                 strerror(answer));
    return answer != 0;
}

bool rs_processor_refuses(char *reason)
{
    if (kernel_refuses(reason))
        return true;
    if (rs_kernel_answer(true) == 0)
        return false;
    snprintf(reason, RS_REASON_SIZE,
             "this machine has no hardware counters (no PMU, as in many virtual machines); use a "
             "node that has them, or events that rankscope-run --list-events shows");
    return true;
}

bool rs_component_is_disabled(int component, char *reason)
{
    const PAPI_component_info_t *info = rs_papi.get_component_info(component);
    if (!info || !info->disabled_reason[0])
        return false;
    snprintf(reason, RS_REASON_SIZE, "PAPI's %s component is disabled (%.200s); %s", info->name,
             info->disabled_reason,
             strcmp(info->name, "sde") == 0 ? "the program must be linked with libsde.so"
                                            : "a PAPI newer than this processor may support it");
    return true;
}

static void explain_unknown(const char *typed, char *reason)
{
    int component = rs_names_component(typed);
    if (component < 0 && strstr(typed, ":::")) {
        snprintf(reason, RS_REASON_SIZE,
                 "this PAPI has no such component; papi_component_avail lists those that it has");
        return;
    }
    if (component < 0 && kernel_refuses(reason))
        return;
    if (component > 0 && rs_component_is_disabled(component, reason))
        return;
    int length = snprintf(reason, RS_REASON_SIZE, "there is no such event");
    bool misspelt = rs_names_suggest(typed, reason + length, RS_REASON_SIZE - (size_t)length);
    /* Presets keep their names on a processor that PAPI does not know; native events do not. */
    if (!misspelt && component <= 0)
        rs_component_is_disabled(0, reason);
}

static void explain_failure(const struct rs_named_event *event, int result, char *reason)
{
    int component = rs_papi.get_event_component(event->code);
    bool of_processor = component <= 0;
    if (of_processor && (rs_processor_refuses(reason) || rs_component_is_disabled(0, reason)))
        return;
    bool uncore = strcmp(rs_papi_component_name(component), "perf_event_uncore") == 0;
    if (result == PAPI_EPERM)
        explain_permission(reason, of_processor ? 1 : 0);
    else if (uncore && !strstr(event->name, ":cpu="))
        snprintf(reason, RS_REASON_SIZE, "it needs a CPU of the package to count on; add :cpu=0");
    else
        snprintf(reason, RS_REASON_SIZE,
                 "PAPI cannot count it here (%s); rankscope-run --list-events shows what it can",
                 rs_papi.strerror(result));
}

/* These happen in the kernel, which PAPI leaves out by default: they would always count zero. */
static bool happens_in_kernel(const struct rs_named_event *event, const PAPI_event_info_t *info)
{
    return !strstr(event->name, ":k") && (strstr(info->long_descr, "SW_CONTEXT_SWITCHES") ||
                                          strstr(info->long_descr, "SW_CPU_MIGRATIONS") ||
                                          strstr(info->long_descr, "SW_CGROUP_SWITCHES"));
}

bool rs_try_event(struct rs_named_event *event, char *reason)
{
    const PAPI_event_info_t *info = rs_papi_describe(event->code);
    if (info &&
        (info->data_type == PAPI_DATATYPE_FP64 || info->timescope == PAPI_TIMESCOPE_POINT)) {
        snprintf(reason, RS_REASON_SIZE, "it is a reading and not a count, so it has no total");
        return false;
    }
    bool in_kernel = info && happens_in_kernel(event, info);
    int result = PAPI_OK;
    if (in_kernel) {
        char name[RS_EVENT_NAME_SIZE + sizeof ":u=1:k=1"];
        snprintf(name, sizeof name, "%s:u=1:k=1", event->name);
        result = rs_papi.event_name_to_code(name, &event->code);
    }
    if (result == PAPI_OK)
        result = rs_try_codes(&event->code, 1, NULL);
    if (result != PAPI_OK && in_kernel)
        explain_permission(reason, 1);
    else if (result != PAPI_OK)
        explain_failure(event, result, reason);
    return result == PAPI_OK;
}

bool rs_try_name(const char *typed, struct rs_named_event *event, char *reason)
{
    if (rs_names_resolve(typed, event))
        return rs_try_event(event, reason);
    snprintf(event->name, sizeof event->name, "%s", typed);
    explain_unknown(typed, reason);
    return false;
}

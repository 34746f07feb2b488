#include "papi/set.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_event(uint32_t type, uint64_t config, bool in_kernel_too, pid_t tid, int leader)
{
    struct perf_event_attr event = {.type = type,
                                    .size = PERF_ATTR_SIZE_VER0,
                                    .config = config,
                                    .read_format = PERF_FORMAT_GROUP,
                                    .disabled = leader < 0,
                                    .exclude_kernel = !in_kernel_too,
                                    .exclude_hv = 1};
    return (int)syscall(SYS_perf_event_open, &event, tid, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

int rs_kernel_answer(bool hardware)
{
    int descriptor = hardware
                         ? open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, false, 0, -1)
                         : open_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, false, 0, -1);
    if (descriptor < 0)
        return errno;
    close(descriptor);
    return 0;
}

static bool has_hardware_counters(void)
{
    static int answer = -1;
    if (answer < 0)
        answer = rs_kernel_answer(true);
    return answer == 0;
}

/* PAPI describes each of the kernel's software events by the name of its constant. */
static int open_software_event(int code, pid_t tid, int leader)
{
    static const struct {
        const char *name;
        uint64_t config;
    } known[] = {
#define EVENT(name) {"PERF_COUNT_SW_" #name, PERF_COUNT_SW_##name}
        EVENT(CPU_CLOCK),        EVENT(TASK_CLOCK),  EVENT(PAGE_FAULTS_MIN), EVENT(PAGE_FAULTS_MAJ),
        EVENT(CONTEXT_SWITCHES), EVENT(PAGE_FAULTS), EVENT(CPU_MIGRATIONS),
#undef EVENT
    };
    const PAPI_event_info_t *info = rs_papi_describe(code);
    for (size_t i = 0; info && i < RS_COUNT_OF(known); i++)
        if (strncmp(info->long_descr, known[i].name, strlen(known[i].name)) == 0)
            return open_event(PERF_TYPE_SOFTWARE, known[i].config,
                              strstr(info->symbol, ":k=1") != NULL, tid, leader);
    return -1;
}

static int open_descriptors(struct rs_open_set *set, const int *codes, size_t count, pid_t tid)
{
    for (size_t i = 0; i < count; i++) {
        int descriptor = open_software_event(codes[i], tid, i ? set->descriptors[0] : -1);
        if (descriptor < 0)
            return PAPI_ENOEVNT;
        set->descriptors[set->descriptor_count++] = descriptor;
    }
    return PAPI_OK;
}

static int open_with_papi(struct rs_open_set *set, const int *codes, size_t count, pid_t attach_to)
{
    int result = rs_papi.create_eventset(&set->handle);
    if (result == PAPI_OK && attach_to)
        result =
            rs_papi.assign_eventset_component(set->handle, rs_papi.get_event_component(codes[0]));
    if (result == PAPI_OK && attach_to)
        result = rs_papi.attach(set->handle, (unsigned long)attach_to);
    for (size_t i = 0; i < count && result == PAPI_OK; i++)
        result = rs_papi.add_event(set->handle, codes[i]);
    return result;
}

int rs_set_open(struct rs_open_set *set, const int *codes, size_t count, pid_t tid)
{
    *set = (struct rs_open_set){.is_open = true, .shared = tid != 0, .handle = PAPI_NULL};
    int result;
    if (!tid || has_hardware_counters())
        result = open_with_papi(set, codes, count, tid);
    else if (tid == gettid())
        result = open_with_papi(set, codes, count, 0);
    else
        result = open_descriptors(set, codes, count, tid);
    if (result != PAPI_OK)
        rs_set_close(set);
    return result;
}

int rs_set_start(const struct rs_open_set *set)
{
    if (set->handle != PAPI_NULL)
        return rs_papi.start(set->handle);
    bool started = ioctl(set->descriptors[0], PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP) == 0 &&
                   ioctl(set->descriptors[0], PERF_EVENT_IOC_ENABLE, 0) == 0;
    return started ? PAPI_OK : PAPI_ESYS;
}

void rs_set_stop(const struct rs_open_set *set)
{
    if (set->handle != PAPI_NULL)
        rs_papi.stop(set->handle, NULL);
    else if (set->descriptor_count)
        ioctl(set->descriptors[0], PERF_EVENT_IOC_DISABLE, 0);
}

void rs_set_close(struct rs_open_set *set)
{
    if (!set->is_open)
        return;
    rs_set_stop(set);
    if (set->handle != PAPI_NULL) {
        rs_papi.cleanup_eventset(set->handle);
        rs_papi.destroy_eventset(&set->handle);
    }
    while (set->descriptor_count)
        close(set->descriptors[--set->descriptor_count]);
    set->is_open = false;
}

int rs_set_read_descriptors(const struct rs_open_set *set, long long *values)
{
    long long group[1 + RS_MAX_COUNTERS]; /* their number comes first */
    size_t size = set->descriptor_count * sizeof *values;
    if (read(set->descriptors[0], group, sizeof group) != (ssize_t)(sizeof *group + size))
        return PAPI_ESYS;
    memcpy(values, group + 1, size);
    return PAPI_OK;
}

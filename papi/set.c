#include "papi/set.h"

#include "base/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int rs_kernel_answer(bool hardware)
{
    struct perf_event_attr event = {.type = hardware ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
                                    .size = PERF_ATTR_SIZE_VER0,
                                    .config = hardware ? PERF_COUNT_HW_INSTRUCTIONS
                                                       : PERF_COUNT_SW_TASK_CLOCK,
                                    .disabled = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    int descriptor = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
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

bool rs_kernel_allows_quick_reads(void)
{
    char level[8];
    return (rs_proc_read("/sys/bus/event_source/devices/cpu/rdpmc", level, sizeof level) ||
            rs_proc_read("/proc/sys/kernel/perf_user_access", level, sizeof level)) &&
           *level != '0';
}

enum { DESCRIPTORS_WATCHED = 32 };

static void note_others_descriptors(struct rs_open_set *set)
{
    set->first_descriptor = open("/", O_PATH | O_CLOEXEC);
    close(set->first_descriptor);
    for (int i = 0; i < DESCRIPTORS_WATCHED; i++)
        set->others_descriptors |= (uint32_t)(fcntl(set->first_descriptor + i, F_GETFD) >= 0) << i;
}

/* PAPI does not, and a program that this one starts would keep the counters in use. */
static void close_on_exec(const struct rs_open_set *set)
{
    for (int i = 0; i < DESCRIPTORS_WATCHED; i++) {
        int descriptor = set->first_descriptor + i;
        if (set->others_descriptors >> i & 1 || fcntl(descriptor, F_GETFD) != 0)
            continue;
        char path[48], target[32] = "";
        snprintf(path, sizeof path, "/proc/thread-self/fd/%d", descriptor);
        if (readlink(path, target, sizeof target - 1) > 0 &&
            strcmp(target, "anon_inode:[perf_event]") == 0)
            fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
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
    note_others_descriptors(set);
    bool attaches = tid && (tid != gettid() || has_hardware_counters());
    int result = open_with_papi(set, codes, count, attaches ? tid : 0);
    if (result != PAPI_OK)
        rs_set_close(set);
    return result;
}

int rs_set_start(const struct rs_open_set *set)
{
    int result = rs_papi.start(set->handle); /* which may open them again */
    close_on_exec(set);
    return result;
}

void rs_set_stop(const struct rs_open_set *set)
{
    rs_papi.stop(set->handle, NULL);
}

void rs_set_close(struct rs_open_set *set)
{
    if (set->is_open && set->handle != PAPI_NULL) {
        rs_set_stop(set);
        rs_papi.cleanup_eventset(set->handle);
        rs_papi.destroy_eventset(&set->handle);
    }
    set->is_open = false;
}

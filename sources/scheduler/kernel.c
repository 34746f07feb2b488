#include "sources/scheduler/kernel.h"

#include "base/proc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

bool rs_kernel_cpu_time(pid_t tid, uint64_t *nanoseconds)
{
    /* What pthread_getcpuclockid gives, for a thread whose handle we may lack. */
    enum { OF_A_THREAD = 4, BY_THE_SCHEDULER = 2 };
    clockid_t clock = (clockid_t)(~(unsigned)tid << 3 | OF_A_THREAD | BY_THE_SCHEDULER);
    struct timespec time;
    if (clock_gettime(clock, &time) != 0)
        return false;
    *nanoseconds = (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
    return true;
}

static void read_file(pid_t tid, const char *name, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", tid, name);
    rs_proc_read(path, text, size);
}

static const char *after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? found + strlen(label) : "";
}

struct rs_kernel_account rs_kernel_account(pid_t tid)
{
    char text[8192];
    read_file(tid, "schedstat", text, sizeof text);
    struct rs_kernel_account account = {.ready_ns = strtoull(after(text, " "), NULL, 10)};
    struct rusage usage;
    if (tid == gettid() && getrusage(RUSAGE_THREAD, &usage) == 0) {
        account.sleeps = (uint64_t)usage.ru_nvcsw;
        account.is_runnable = true;
    } else {
        read_file(tid, "status", text, sizeof text);
        account.sleeps = strtoull(after(text, "\nvoluntary_ctxt_switches:"), NULL, 10);
        account.is_runnable = *after(text, "\nState:\t") == 'R';
    }
    return account;
}

char rs_kernel_state(pid_t tid)
{
    char text[128];
    read_file(tid, "stat", text, sizeof text);
    const char *name_end = strrchr(text, ')');
    return (char)(name_end && name_end[1] ? name_end[2] : 0);
}

/* When the thread last ran, in nanoseconds of a clock that each CPU has; 0 if unknown. */
static int64_t last_ran(pid_t tid)
{
    char text[512], *point;
    read_file(tid, "sched", text, sizeof text);
    int64_t milliseconds = strtoll(after(after(text, "\nse.exec_start"), ":"), &point, 10);
    return *point == '.' ? milliseconds * 1000000 + strtoll(point + 1, NULL, 10) : 0;
}

bool rs_kernel_is_kept_waiting(pid_t tid)
{
    enum { ONE_SWITCH = 50000 };
    uint64_t before, now;
    if (!rs_kernel_cpu_time(tid, &before))
        return false;
    int64_t ours = last_ran(gettid()), theirs = last_ran(tid);
    return rs_kernel_cpu_time(tid, &now) && now == before &&
           (!ours || llabs(ours - theirs) > ONE_SWITCH);
}

#include "sources/placement/kernel.h"

#include "base/proc.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TEXT_SIZE = 8192, NANOSECONDS = 1000000000 };

size_t rs_binding_get(pid_t tid, struct rs_cpuset *cpus)
{
    *cpus = (struct rs_cpuset){0};
    long bytes = syscall(SYS_sched_getaffinity, tid, sizeof *cpus, cpus);
    return bytes > 0 ? ((size_t)bytes + 7) / 8 : 0;
}

bool rs_binding_set(pid_t tid, const struct rs_cpuset *cpus)
{
    return syscall(SYS_sched_setaffinity, tid, sizeof *cpus, cpus) == 0;
}

static bool read_file(pid_t tid, const char *name, char *text)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", tid, name);
    return rs_proc_read(path, text, TEXT_SIZE) > 0;
}

/* From a line such as "label   : 12". */
static bool find_number(const char *text, const char *label, uint64_t *number)
{
    const char *line = strstr(text, label);
    const char *colon = line ? strchr(line, ':') : NULL;
    if (colon)
        *number = strtoull(colon + 1, NULL, 10);
    return colon;
}

/* Counted from 0, among words that single spaces part. */
static uint64_t field(const char *text, int number)
{
    for (; text && number > 0; number--)
        text = strchr(text + 1, ' ');
    return text ? strtoull(text, NULL, 10) : 0;
}

static uint64_t nanoseconds_in(struct timeval time)
{
    return (uint64_t)time.tv_sec * NANOSECONDS + (uint64_t)time.tv_usec * 1000;
}

static void look_at_self(struct rs_look *look)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    look->usage[RS_USAGE_USER_NS] = nanoseconds_in(usage.ru_utime);
    look->usage[RS_USAGE_SYSTEM_NS] = nanoseconds_in(usage.ru_stime);
    look->usage[RS_USAGE_MINOR_FAULTS] = (uint64_t)usage.ru_minflt;
    look->usage[RS_USAGE_MAJOR_FAULTS] = (uint64_t)usage.ru_majflt;
    look->usage[RS_USAGE_VOLUNTARY_SWITCHES] = (uint64_t)usage.ru_nvcsw;
    look->usage[RS_USAGE_FORCED_SWITCHES] = (uint64_t)usage.ru_nivcsw;
    look->cpu = sched_getcpu();
}

/* `cpu_ns` (0 if unknown) is finer than the hundredths of a second that stat has. */
static bool look_at_other(pid_t tid, uint64_t cpu_ns, struct rs_look *look, char *text)
{
    enum { NAME = 2, MINOR = 10, MAJOR = 12, USER = 14, SYSTEM = 15, PROCESSOR = 39 }; /* proc(5) */
    if (!read_file(tid, "stat", text))
        return false;
    const char *name_end = strrchr(text, ')');
    uint64_t user = field(name_end, USER - NAME), system = field(name_end, SYSTEM - NAME);
    uint64_t tick_ns = NANOSECONDS / (uint64_t)sysconf(_SC_CLK_TCK);
    uint64_t system_ns = system * tick_ns;
    look->usage[RS_USAGE_SYSTEM_NS] = system_ns;
    look->usage[RS_USAGE_USER_NS] = cpu_ns > system_ns ? cpu_ns - system_ns : user * tick_ns;
    look->usage[RS_USAGE_MINOR_FAULTS] = field(name_end, MINOR - NAME);
    look->usage[RS_USAGE_MAJOR_FAULTS] = field(name_end, MAJOR - NAME);
    look->cpu = (int)field(name_end, PROCESSOR - NAME);

    if (!read_file(tid, "status", text))
        return false;
    find_number(text, "\nvoluntary_ctxt_switches", &look->usage[RS_USAGE_VOLUNTARY_SWITCHES]);
    find_number(text, "\nnonvoluntary_ctxt_switches", &look->usage[RS_USAGE_FORCED_SWITCHES]);
    return true;
}

bool rs_look_at(pid_t tid, struct rs_look *look)
{
    char text[TEXT_SIZE];
    uint64_t cpu_ns = 0;
    *look = (struct rs_look){0};
    if (read_file(tid, "schedstat", text)) {
        cpu_ns = field(text, 0);
        look->usage[RS_USAGE_WAIT_NS] = field(text, 1);
    } else {
        look->unknown |= RS_PLACE_WAIT_UNKNOWN;
    }
    if (!read_file(tid, "sched", text) ||
        !find_number(text, "\nse.nr_migrations", &look->usage[RS_USAGE_MIGRATIONS]))
        look->unknown |= RS_PLACE_MIGRATIONS_UNKNOWN;

    if (tid != gettid())
        return look_at_other(tid, cpu_ns, look, text);
    look_at_self(look);
    return true;
}

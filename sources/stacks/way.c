#include "sources/stacks/way.h"

#include "base/proc.h"
#include "core/arena.h"
#include "sources/stacks/machine.h"
#include "sources/stacks/rings.h"

#include <linux/seccomp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#define ALLOW_PERF "Allow perf events (kernel.perf_event_paranoid 2 or less)"

static bool can_read_self(void)
{
    char from = 1, to = 0;
    return process_vm_readv(gettid(), &(struct iovec){&to, 1}, 1, &(struct iovec){&from, 1}, 1,
                            0) == 1;
}

__attribute__((no_sanitize("address", "thread"))) static int try_and_end(void *test)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){1, 1}); /* unlike 0, that also stops a piped dump */
    ((bool (*)(void))test)();
    return 0;
}

/* A seccomp filter may kill where it could refuse, so a child that nobody sees goes first. */
static bool passes(bool (*test)(void))
{
    enum { STACK_BYTES = 64 << 10 };
    if (prctl(PR_GET_SECCOMP) == SECCOMP_MODE_FILTER) {
        char *stack = rs_arena_allocate(STACK_BYTES);
        int status = 0;
        pid_t child =
            stack ? clone(try_and_end, stack + STACK_BYTES, CLONE_VM | CLONE_VFORK, (void *)test)
                  : -1;
        if (child > 0)
            waitpid(child, &status, __WCLONE);
        rs_arena_release(stack, STACK_BYTES);
        if (status)
            return false;
    }
    return test();
}

/* On a CPU without a tick, user time is added as the thread enters the kernel. A timer may then
 * expire within a system call, unless the kernel puts its signal off until the return. */
static bool timers_may_interrupt(void)
{
    char tickless[8];
    if (!rs_proc_read("/sys/devices/system/cpu/nohz_full", tickless, sizeof tickless) ||
        *tickless < '0' || *tickless > '9')
        return false;
    struct utsname system;
    char *minor;
    if (uname(&system) != 0)
        return true;
    long release = strtol(system.release, &minor, 10) * 100;
    release += strtol(minor + (*minor == '.'), NULL, 10);
    return release < (RS_LINK == RS_PC ? 510 : 601); /* CONFIG_POSIX_CPU_TIMERS_TASK_WORK */
}

static bool is_traced(void)
{
    char status[1024];
    rs_proc_read("/proc/thread-self/status", status, sizeof status);
    return strstr(status, "\nTracerPid:") && !strstr(status, "\nTracerPid:\t0\n");
}

enum rs_way rs_way_without_perf(const char **advice)
{
    if (timers_may_interrupt())
        *advice = "Perf events are refused, and on this kernel with nohz_full a CPU timer could "
                  "interrupt system calls. " ALLOW_PERF ", or use Linux 6.1 or later.";
    else if (access("/proc/thread-self/syscall", F_OK) != 0)
        *advice =
            "Perf events are refused, and this sandbox only imitates Linux, so its CPU timers "
            "could interrupt system calls. Run on a Linux kernel, with /proc.";
    else if (is_traced())
        *advice = "Perf events are refused, and a CPU timer's signals could stop the debugger or "
                  "tracer. " ALLOW_PERF ", or run without it.";
    else
        return RS_WAY_TIMER;
    return RS_WAY_OFF;
}

enum rs_way rs_way_choose(const char **advice)
{
    const char *preloaded = getenv("LD_PRELOAD");
    if (!RS_MACHINE_IS_KNOWN)
        *advice = "Stacks can be sampled only on x86-64 and AArch64.";
    else if (preloaded && strstr(preloaded, "vgpreload_"))
        *advice = "Samples would show valgrind, not the program. Run without it.";
    else if (!passes(can_read_self))
        *advice = "The process may not read its own memory safely. Allow process_vm_readv in the "
                  "container's seccomp profile.";
    else
        return passes(rs_rings_are_allowed) ? RS_WAY_PERF : rs_way_without_perf(advice);
    return RS_WAY_OFF;
}

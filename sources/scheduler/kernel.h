/* What Linux's scheduler tells of a thread of this process. These may change errno. */
#ifndef RS_SOURCES_SCHEDULER_KERNEL_H
#define RS_SOURCES_SCHEDULER_KERNEL_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* False if the thread is gone. One quick system call. */
bool rs_kernel_cpu_time(pid_t tid, uint64_t *nanoseconds);

/* The rest read files. What cannot be read is 0. */
struct rs_kernel_account {
    uint64_t ready_ns; /* a wait that has not ended is not in it yet */
    uint64_t sleeps;
    bool is_runnable;
};
struct rs_kernel_account rs_kernel_account(pid_t tid);

/* As ps shows it: R for a thread that runs or could. */
char rs_kernel_state(pid_t tid);

/* Of another thread that is runnable: whether it has no CPU, and not just because we took it. */
bool rs_kernel_is_kept_waiting(pid_t tid);

#endif

/* Threads' CPU time. */
#ifndef RS_SOURCES_STACKS_CPU_CLOCK_H
#define RS_SOURCES_STACKS_CPU_CLOCK_H

#include <stdint.h>
#include <sys/types.h>
#include <time.h>

/* The kernel's clocks of one thread. The first two advance by scheduler ticks. */
enum rs_cpu_clock { RS_CLOCK_USER_AND_KERNEL, RS_CLOCK_USER, RS_CLOCK_EXACT, RS_CPU_CLOCKS };

/* `tid` is 0 for the calling thread. */
static inline clockid_t rs_cpu_clock(pid_t tid, enum rs_cpu_clock clock)
{
    enum { OF_THREAD = 4 };
    return (clockid_t)(~(unsigned)tid << 3 | OF_THREAD | clock);
}

/* Nanoseconds; 0 if the thread is gone. */
static inline uint64_t rs_cpu_time(pid_t tid, enum rs_cpu_clock clock)
{
    struct timespec time = {0};
    clock_gettime(rs_cpu_clock(tid, clock), &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

#endif

/* CPU time in user mode, for the programs that are sampled. */
#ifndef RS_TEST_STACKS_WORK_H
#define RS_TEST_STACKS_WORK_H

#include <time.h>

/* Neither inlined nor merged with its like. */
#if __has_attribute(noipa)
#define PLANTED __attribute__((noipa))
#else
#define PLANTED __attribute__((noinline))
#endif

/* After a call, so that it is no tail call. */
#define STAY() __asm__ volatile("" ::: "memory")

static inline double seconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Each step waits for the last, so it takes the same time wherever its code lies: about 2 ns. */
static inline __attribute__((always_inline)) void work(long steps)
{
    double value = 1;
    for (long step = 0; step < steps; step++)
        value = value * 0.999999 + 1e-6 * (double)steps;
    __asm__ volatile("" : : "g"(value) : "memory");
}

/* Repeats a statement until the thread has used some more CPU time. */
#define FOR_SECONDS(seconds) \
    for (double end_ = seconds_of(CLOCK_THREAD_CPUTIME_ID) + (seconds); \
         seconds_of(CLOCK_THREAD_CPUTIME_ID) < end_;)

#endif

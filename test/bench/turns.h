/* Times several loops in alternating blocks, so that the machine's drift cancels. */
#ifndef RS_TEST_BENCH_TURNS_H
#define RS_TEST_BENCH_TURNS_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define UNTIMED __attribute__((no_instrument_function))

enum { BLOCKS = 101, ITERATIONS = 4000, MOST_CASES = 8 };

/* Does what is to be timed ITERATIONS times. */
struct timed_case {
    const char *name;
    void (*loop)(void);
};

UNTIMED static inline double now_in_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

UNTIMED static inline int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

UNTIMED static inline void read_cycle_counter_twice(void)
{
    for (int i = 0; i < 2 * ITERATIONS; i++) {
#if defined(__x86_64__)
        __asm__ volatile("rdtsc" : : : "rax", "rdx");
#else
        __asm__ volatile("mrs x0, cntvct_el0" : : : "x0");
#endif
    }
}

/* Prints each case's name and median nanoseconds an iteration. */
UNTIMED static inline void time_by_turns(const struct timed_case *cases, size_t count)
{
    static double times[MOST_CASES][BLOCKS];
    for (int block = 0; block < BLOCKS; block++)
        for (size_t i = 0; i < count; i++) {
            double start = now_in_nanoseconds();
            cases[i].loop();
            times[i][block] = (now_in_nanoseconds() - start) / ITERATIONS;
        }
    for (size_t i = 0; i < count; i++) {
        qsort(times[i], BLOCKS, sizeof(double), ascending);
        printf("%s %.2f\n", cases[i].name, times[i][BLOCKS / 2]);
    }
}

#endif

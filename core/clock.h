/* The clock: the cycle counter where the kernel trusts it, nanoseconds elsewhere. */
#ifndef RS_CORE_CLOCK_H
#define RS_CORE_CLOCK_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

extern bool rs_clock_uses_counter RS_SHARED(clock_uses_counter);

/* Chooses the source. Call it once, before the rest. */
void rs_clock_start(void);

/* CLOCK_MONOTONIC. */
uint64_t rs_nanoseconds(void) RS_SHARED(nanoseconds);

/* Measured over the time since rs_clock_start, so it sharpens as the process runs. It is an integer
 * because floating point would raise flags, or traps, in the program's threads. */
uint64_t rs_ticks_per_second(void) RS_SHARED(ticks_per_second);

/* The ticks between two reads with nothing between them. */
uint64_t rs_clock_cost(void);

/* The same with rs_clock_fence before each read and after the first. */
uint64_t rs_clock_fenced_cost(void);

/* Lets no instruction start until all earlier ones are done. Without it, the processor may read the
 * clock tens of nanoseconds before the work in front of the read has ended. */
RS_INLINE void rs_clock_fence(void)
{
#if defined(__x86_64__)
    __asm__ volatile("lfence" ::: "memory");
#elif defined(__aarch64__)
    __asm__ volatile("isb" ::: "memory");
#endif
}

/* rs_ticks, for a caller that knows that rs_clock_uses_counter is set. */
RS_INLINE uint64_t rs_counter_ticks(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t value;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(value));
    return value;
#else
    return rs_nanoseconds();
#endif
}

RS_INLINE uint64_t rs_ticks(void)
{
    return RS_LIKELY(rs_clock_uses_counter) ? rs_counter_ticks() : rs_nanoseconds();
}

/* end - start, or 0 if a move between cores made the clock step back. */
RS_INLINE uint64_t rs_elapsed(uint64_t start, uint64_t end)
{
    uint64_t ticks;
    if (RS_LIKELY(!__builtin_sub_overflow(end, start, &ticks)))
        return ticks;
    __asm__ volatile(""); /* a branch that is never taken is cheaper than a conditional move */
    return 0;
}

#endif

/* The cost of an empty function with and without -finstrument-functions. */
#include "test/bench/turns.h"

__attribute__((noinline)) UNTIMED static void plain(void)
{
    __asm__ volatile("");
}

__attribute__((noinline)) static void hooked(void)
{
    __asm__ volatile("");
}

static inline __attribute__((always_inline)) void inlined(void)
{
    __asm__ volatile("");
}

static void call_plain(void)
{
    for (int i = 0; i < ITERATIONS; i++)
        plain();
}

static void call_hooked(void)
{
    for (int i = 0; i < ITERATIONS; i++)
        hooked();
}

static void call_inlined(void)
{
    for (int i = 0; i < ITERATIONS; i++)
        inlined();
}

int main(void)
{
    const struct timed_case cases[] = {{"floor", read_cycle_counter_twice},
                                       {"plain", call_plain},
                                       {"hooked", call_hooked},
                                       {"inlined", call_inlined}};
    for (int i = 0; i < 30; i++) { /* long enough for throttling to set in */
        call_hooked();
        call_inlined();
    }
    time_by_turns(cases, sizeof cases / sizeof *cases);
    return 0;
}

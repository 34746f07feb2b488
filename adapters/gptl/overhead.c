#include "adapters/gptl/overhead.h"

#include "adapters/gptl/events.h"
#include "adapters/gptl/timer.h"
#include "adapters/gptl/usage.h"

#include <math.h>

enum { PAIRS = 200, ROUNDS = 5 };

/* What a start or stop reads besides the clock. */
static void read_usage(void)
{
    struct rs_tally tally;
    if (rs_gptl_options[RS_GPTL_CPU])
        rs_gptl_cpu_now();
    if (rs_gptl_event_count && rs_self)
        rs_tally_read_thread(&tally, rs_self);
}

/* On a thread and timer of its own, so that neither view of the run sees it. */
static double time_pairs(void)
{
    struct rs_gptl_route route = {0};
    struct rs_gptl_timer timer = {.route = &route};
    struct rs_gptl_thread thread = {0};
    uint64_t start = rs_nanoseconds();
    for (int pair = 0; pair < PAIRS; pair++) {
        read_usage();
        rs_gptl_push(&thread, &timer, rs_ticks());
        __asm__ volatile("" : : "r"(&thread) : "memory");
        rs_gptl_count(&timer, rs_elapsed(timer.started, rs_ticks()));
        read_usage();
    }
    return (double)(rs_nanoseconds() - start) / 1e9 / PAIRS;
}

/* Half of each reading falls on either side of the instant that it reads. */
struct rs_gptl_overhead rs_gptl_overhead_measure(void)
{
    double pair = time_pairs();
    for (int round = 1; round < ROUNDS; round++)
        pair = fmin(pair, time_pairs());
    return (struct rs_gptl_overhead){pair / 2, pair / 2};
}

#include "core/clock.h"

#include "base/proc.h"

#include <string.h>
#include <time.h>

enum { BILLION = 1000000000, SHORTEST_CALIBRATION_NS = 50000, READINGS = 5, COST_READS = 64 };

struct reading {
    uint64_t ticks, nanoseconds;
};

bool rs_clock_uses_counter;
static struct reading origin;
static uint64_t cost, fenced_cost;

uint64_t rs_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * BILLION + (uint64_t)now.tv_nsec;
}

static bool counter_is_trusted(void)
{
#if defined(__x86_64__)
    /* The kernel drops from this list a counter that drifts, or differs between cores. */
    char sources[256];
    rs_proc_read("/sys/devices/system/clocksource/clocksource0/available_clocksource", sources,
                 sizeof sources);
    return strncmp(sources, "tsc ", 4) == 0 || strstr(sources, " tsc ");
#elif defined(__aarch64__)
    return true; /* the architecture promises one steady counter for all cores */
#else
    return false;
#endif
}

/* Of a few tries, the one in which the two clocks were read closest together. */
static struct reading read_both(void)
{
    struct reading best = {0};
    uint64_t narrowest = UINT64_MAX;
    for (int attempt = 0; attempt < READINGS; attempt++) {
        uint64_t before = rs_ticks();
        uint64_t nanoseconds = rs_nanoseconds();
        uint64_t width = rs_ticks() - before;
        if (width <= narrowest) {
            narrowest = width;
            best = (struct reading){before + width / 2, nanoseconds};
        }
    }
    return best;
}

static uint64_t plain_reads(void)
{
    uint64_t first = rs_ticks();
    uint64_t last = first;
    for (int read = 0; read < COST_READS; read++)
        last = rs_ticks();
    return last - first;
}

static uint64_t fenced_reads(void)
{
    uint64_t sum = 0;
    for (int read = 0; read < COST_READS; read++) {
        rs_clock_fence();
        uint64_t start = rs_ticks();
        rs_clock_fence();
        rs_clock_fence();
        sum += rs_ticks() - start;
    }
    return sum;
}

static uint64_t measure_cost(uint64_t (*reads)(void))
{
    uint64_t least = UINT64_MAX;
    for (int attempt = 0; attempt < READINGS; attempt++) {
        uint64_t ticks = reads();
        if (ticks < least)
            least = ticks;
    }
    return least / COST_READS;
}

void rs_clock_start(void)
{
    rs_clock_uses_counter = counter_is_trusted();
    origin = read_both();
    cost = measure_cost(plain_reads);
    fenced_cost = measure_cost(fenced_reads);
}

uint64_t rs_ticks_per_second(void)
{
    if (!rs_clock_uses_counter)
        return BILLION;
    struct reading now = read_both();
    while (now.nanoseconds - origin.nanoseconds < SHORTEST_CALIBRATION_NS)
        now = read_both();
    __extension__ typedef unsigned __int128 wide;
    uint64_t rate = (uint64_t)((wide)rs_elapsed(origin.ticks, now.ticks) * BILLION /
                               (now.nanoseconds - origin.nanoseconds));
    return rate ? rate : 1;
}

uint64_t rs_clock_cost(void)
{
    return cost;
}

uint64_t rs_clock_fenced_cost(void)
{
    return fenced_cost;
}

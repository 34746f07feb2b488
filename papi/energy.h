/* Energy counters start again from zero every few minutes. PAPI's rapl component follows that if it
 * is read often enough. Its powercap component follows one wrap, and then loses each whole lap. */
#ifndef RS_PAPI_ENERGY_H
#define RS_PAPI_ENERGY_H

#include <stdbool.h>
#include <stdint.h>

/* In microjoules. PAPI gives the count since the start, which turns negative when the counter
 * wraps; it then adds what it takes for the range, which is not always this counter's. */
struct rs_wrap {
    int64_t range; /* 0 for an event that we need not follow */
    int64_t assumed_range;
};

/* Whether a component's events must be read every few seconds. Any thread may read those. */
bool rs_energy_is_component(int component);

/* Asks PAPI how an event wraps. No set of its component may be running. */
struct rs_wrap rs_energy_wrap(int code);

/* What was used between two readings that are less than a lap apart. */
static inline int64_t rs_energy_between(struct rs_wrap wrap, int64_t earlier, int64_t later)
{
    /* Neither, the counter has wrapped, it has passed its value at the start, or both. */
    const int64_t jumps[] = {0, wrap.range - wrap.assumed_range, wrap.assumed_range, wrap.range};
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < 4; i++) {
        uint64_t used = (uint64_t)later - (uint64_t)earlier + (uint64_t)jumps[i];
        least = used < least ? used : least;
    }
    return (int64_t)least;
}

/* What was used since the reading *last, which it updates; that is 0 at the start. `first` is a
 * reading just after the start: a counter that is where it started reads as itself, not as 0. */
static inline int64_t rs_energy_advance(struct rs_wrap wrap, long long first, long long *last,
                                        long long reading)
{
    int64_t used = rs_energy_between(wrap, *last, reading);
    if (reading == first && rs_energy_between(wrap, *last, 0) < used) {
        used = rs_energy_between(wrap, *last, 0);
        reading = 0;
    }
    *last = reading;
    return used;
}

#endif

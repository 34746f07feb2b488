/* What a count is worth, given for how much of the time its counter ran. It uses floating point. */
#ifndef RS_BASE_COUNTER_ESTIMATE_H
#define RS_BASE_COUNTER_ESTIMATE_H

#include "base/formats/counters.h"

/* From best to worst: a figure made of several is as good as the worst. */
enum rs_count_quality {
    RS_COUNT_EXACT,
    RS_COUNT_ESTIMATED, /* scaled up from the turns that it had */
    RS_COUNT_PARTIAL,   /* of a part of the time only */
    RS_COUNT_UNAVAILABLE,
};

struct rs_count_estimate {
    enum rs_count_quality quality;
    double scale; /* by which to multiply the count */
};

static inline struct rs_count_estimate rs_estimate_count(const struct rs_count *count,
                                                         uint64_t ticks, bool multiplexed,
                                                         double seconds_per_tick)
{
    if (!multiplexed && count->ticks >= ticks)
        return (struct rs_count_estimate){RS_COUNT_EXACT, 1};
    if (!multiplexed && count->ticks > 0)
        return (struct rs_count_estimate){RS_COUNT_PARTIAL, 1};
    /* With less than two turns, the count shows one moment of the region and not the whole. */
    if (multiplexed && (double)count->ticks * seconds_per_tick >= 2e-3 * RS_SLICE_MILLISECONDS)
        return (struct rs_count_estimate){RS_COUNT_ESTIMATED, (double)ticks / (double)count->ticks};
    return (struct rs_count_estimate){RS_COUNT_UNAVAILABLE, 0};
}

#endif

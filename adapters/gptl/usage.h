/* What a timer measures besides wall time, if asked to: CPU time and events. */
#ifndef RS_GPTL_USAGE_H
#define RS_GPTL_USAGE_H

#include "papi/counters.h"

struct rs_gptl_timer;

/* Microseconds, of the whole process. */
struct rs_gptl_cpu {
    int64_t user, system;
};

struct rs_gptl_usage {
    struct rs_gptl_cpu cpu, cpu_at_start;
    struct rs_tally events, events_at_start;
};

struct rs_gptl_cpu rs_gptl_cpu_now(void);

/* For a timer that has a usage: before it enters its region, and after it has left it. */
void rs_gptl_usage_start(struct rs_gptl_timer *timer);
void rs_gptl_usage_stop(struct rs_gptl_timer *timer);

void rs_gptl_usage_add(struct rs_gptl_usage *sum, const struct rs_gptl_usage *part);

static inline double rs_gptl_cpu_seconds(int64_t microseconds)
{
    return (double)microseconds / 1e6;
}

#endif

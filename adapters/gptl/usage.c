#include "adapters/gptl/usage.h"

#include "adapters/gptl/state.h"

#include <sys/resource.h>

static int64_t microseconds(struct timeval time)
{
    return time.tv_sec * INT64_C(1000000) + time.tv_usec;
}

struct rs_gptl_cpu rs_gptl_cpu_now(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (struct rs_gptl_cpu){microseconds(usage.ru_utime), microseconds(usage.ru_stime)};
}

/* A running total, if there are events to count. Rankscope reads the counters for the region
 * anyway, so that is the region's, unless a compiler hook may move the timer to another. */
static bool read_events(const struct rs_gptl_timer *timer, struct rs_tally *tally)
{
    const struct rs_gptl_route *route = timer->route;
    if (!rs_gptl_event_count || !route->region || !rs_self)
        return false;
    *tally = (struct rs_tally){0};
    if (route->within->automatic || route->region->absorbs)
        rs_tally_read_thread(tally, rs_self);
    else
        rs_tally_add_region(tally, route->region);
    return true;
}

void rs_gptl_usage_start(struct rs_gptl_timer *timer)
{
    struct rs_gptl_usage *usage = timer->figures.usage;
    read_events(timer, &usage->events_at_start);
    if (rs_gptl_options[RS_GPTL_CPU])
        usage->cpu_at_start = rs_gptl_cpu_now();
}

void rs_gptl_usage_stop(struct rs_gptl_timer *timer)
{
    struct rs_gptl_usage *usage = timer->figures.usage;
    if (rs_gptl_options[RS_GPTL_CPU]) {
        struct rs_gptl_cpu now = rs_gptl_cpu_now();
        usage->cpu.user += now.user - usage->cpu_at_start.user;
        usage->cpu.system += now.system - usage->cpu_at_start.system;
    }
    struct rs_tally now;
    if (!read_events(timer, &now))
        return;
    usage->events.ticks += now.ticks - usage->events_at_start.ticks;
    for (size_t i = 0; i < RS_MAX_COUNTERS; i++)
        rs_count_add(&usage->events.counts[i],
                     rs_count_since(now.counts[i], usage->events_at_start.counts[i]));
}

void rs_gptl_usage_add(struct rs_gptl_usage *sum, const struct rs_gptl_usage *part)
{
    sum->cpu.user += part->cpu.user;
    sum->cpu.system += part->cpu.system;
    sum->events.ticks += part->events.ticks;
    for (size_t i = 0; i < RS_MAX_COUNTERS; i++)
        rs_count_add(&sum->events.counts[i], part->events.counts[i]);
}

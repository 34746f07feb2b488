#include "adapters/gptl/spread.h"

#include "adapters/gptl/thread.h"

#include <math.h>

static void merge_range(struct rs_gptl_range *into, const struct rs_gptl_range *other)
{
    if (!other->threads)
        return;
    if (!into->threads || other->max.value > into->max.value)
        into->max = other->max;
    if (!into->threads || other->min.value < into->min.value)
        into->min = other->min;
    into->threads += other->threads;
    into->total += other->total;
}

static void add_value(struct rs_gptl_range *range, double value, int thread)
{
    struct rs_gptl_extreme only = {.value = value, .thread = thread};
    if (!isnan(value))
        merge_range(range, &(struct rs_gptl_range){1, value, only, only});
}

struct rs_gptl_spread rs_gptl_spread_of(const struct rs_gptl_name *name)
{
    struct rs_gptl_spread spread = {.ranks = 1};
    for (size_t number = 0; number < rs_gptl.threads.count; number++) {
        struct rs_gptl_timer *timer = rs_gptl_timer_find(rs_gptl.threads.items[number], name);
        if (!timer)
            continue;
        const struct rs_gptl_figures *figures = rs_gptl_timer_settle(timer);
        snprintf(spread.name, sizeof spread.name, "%s", name->shown);
        spread.count += figures->count;
        spread.threads++;
        spread.running += figures->running;
        spread.estimated |= figures->estimated;
        add_value(&spread.wall, figures->wall, (int)number);
        for (int i = 0; i < rs_gptl_event_count; i++)
            add_value(&spread.events[i], rs_gptl_event_value(&rs_gptl_events[i], figures),
                      (int)number);
    }
    spread.mean = spread.wall.max.value;
    return spread;
}

void rs_gptl_spread_set_rank(struct rs_gptl_spread *spread, int rank)
{
    spread->wall.max.rank = spread->wall.min.rank = rank;
    for (int i = 0; i < RS_GPTL_MAX_EVENTS; i++)
        spread->events[i].max.rank = spread->events[i].min.rank = rank;
}

void rs_gptl_spread_merge(struct rs_gptl_spread *into, const struct rs_gptl_spread *other)
{
    double gap = other->mean - into->mean;
    double share = (double)other->ranks / (into->ranks + other->ranks);
    into->squares += other->squares + gap * gap * into->ranks * share;
    into->mean += gap * share;
    into->ranks += other->ranks;
    into->count += other->count;
    into->threads += other->threads;
    into->running += other->running;
    into->estimated |= other->estimated;
    merge_range(&into->wall, &other->wall);
    for (int i = 0; i < RS_GPTL_MAX_EVENTS; i++)
        merge_range(&into->events[i], &other->events[i]);
}

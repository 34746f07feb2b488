/* The part of counters.h that adapters use. */
#include "base/counter_estimate.h"
#include "core/warn.h"
#include "papi/counters.h"
#include "papi/library.h"
#include "papi/meter.h"
#include "papi/rows.h"
#include "papi/session.h"

#include <math.h>
#include <stdio.h>

static bool start_or_warn(void)
{
    const char *problem = rs_session_start();
    if (problem && !rs_plan.event_count) /* else the events' own warning has given the reason */
        rs_warn("events", "events cannot be counted: %s", problem);
    return !problem;
}

bool rs_counters_load(void)
{
    RS_SESSION_OR_RETURN(false);
    return start_or_warn();
}

bool rs_counters_name_to_code(const char *name, int *code)
{
    RS_SESSION_OR_RETURN(false);
    struct rs_named_event event;
    if (!start_or_warn() || !rs_names_resolve(name, &event))
        return false;
    *code = event.code;
    return true;
}

bool rs_counters_code_to_name(int code, char *name, size_t size)
{
    RS_SESSION_OR_RETURN(false);
    char found[PAPI_HUGE_STR_LEN];
    if (!start_or_warn() || rs_papi.event_code_to_name(code, found) != PAPI_OK)
        return false;
    snprintf(name, size, "%s", found);
    return true;
}

const char *rs_counters_description(int event)
{
    return rs_plan.events[event].description;
}

void rs_tally_add_region(struct rs_tally *tally, const struct rs_region *region)
{
    const struct rs_counts_row *row =
        __atomic_load_n(&region->state[rs_counters_source.region_slot], __ATOMIC_ACQUIRE);
    if (!row || !row->width) {
        tally->ticks += region->row->ticks;
        return;
    }
    tally->ticks += row->ticks;
    for (size_t i = 0; i < row->width; i++)
        rs_count_add(&tally->counts[i], row->counts[i].total);
}

void rs_tally_read_thread(struct rs_tally *tally, struct rs_thread *thread)
{
    *tally = (struct rs_tally){0};
    rs_meter_read(thread, tally->counts, &tally->ticks);
}

static double count_of(const struct rs_tally *tally, unsigned counter)
{
    const struct rs_count *count = &tally->counts[counter];
    struct rs_count_estimate estimate = rs_estimate_count(
        count, tally->ticks, rs_plan_is_multiplexed(counter), 1.0 / (double)rs_ticks_per_second());
    if (rs_plan_awaits(counter) || estimate.quality == RS_COUNT_UNAVAILABLE)
        return NAN;
    return (double)count->value * estimate.scale;
}

double rs_tally_value(const struct rs_tally *tally, int number)
{
    const struct rs_event *event = &rs_plan.events[number];
    RS_KEEP_FLOATING_POINT;
    /* Volatile, so that the arithmetic is done before the environment comes back. */
    volatile double value = event->kind == RS_EVENT_REFUSED ? NAN : count_of(tally, event->counter);
    if (event->kind == RS_EVENT_RATIO) {
        double denominator = count_of(tally, event->denominator);
        value = denominator != 0 ? value / denominator : NAN;
    }
    return value;
}

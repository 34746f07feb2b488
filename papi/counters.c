/* The counters' source: it connects the meters to what core measures. */
#include "papi/counters.h"

#include "base/settings.h"
#include "core/call.h"
#include "papi/meter.h"
#include "papi/places.h"
#include "papi/rows.h"
#include "papi/session.h"

#include <stdio.h>

/* Whether some software-defined event is still unregistered. The main thread's to clear. */
static bool awaiting;

/* The program may have registered an awaited event in another letter case than was typed. */
static void look_for_awaited(bool last_time)
{
    bool any = false;
    size_t count = rs_plan.counter_count;
    for (size_t i = 0; i < count; i++) {
        struct rs_counter *counter = &rs_plan.counters[i];
        struct rs_event *event = counter->event;
        if (!counter->is_software_defined || event->kind == RS_EVENT_REFUSED || !rs_plan_awaits(i))
            continue;
        struct rs_named_event other;
        char reason[RS_REASON_SIZE];
        if (last_time) {
            int length = snprintf(reason, sizeof reason, "the program never registered it");
            rs_names_suggest(event->name, reason + length, sizeof reason - (size_t)length);
            rs_plan_refuse(event->name, reason);
        } else if (rs_names_respell(event->name, &other)) {
            snprintf(event->description, sizeof event->description, "it is spelt %s", other.name);
            event->kind = RS_EVENT_REFUSED;
            rs_plan_record(event, NULL);
            rs_session_count(other.name);
        } else {
            any = true;
        }
    }
    __atomic_store_n(&awaiting, any, __ATOMIC_RELAXED);
}

/* Ever more rarely, as the event may never come. */
static void check_awaited(void)
{
    enum { EAGER_CHECKS = 64 };
    static uint64_t checks;
    checks++;
    if (checks > EAGER_CHECKS && checks & (checks - 1))
        return;
    RS_SESSION_OR_RETURN();
    if (rs_session_is_running())
        look_for_awaited(false);
}

static void enter_region(struct rs_thread *thread, struct rs_region *region, uint64_t now)
{
    if (RS_UNLIKELY(__atomic_load_n(&awaiting, __ATOMIC_RELAXED)) && thread->number == 0)
        check_awaited();
    rs_meter_enter_region(thread, region, now);
}

/* For the profile of a killed job: no other thread can read all of the main thread's events. */
static void tick(struct rs_thread *thread)
{
    enum { INTERVAL_NANOSECONDS = 500000000 };
    static uint64_t due;
    if (thread->number != 0 || rs_nanoseconds() < due)
        return;
    due = rs_nanoseconds() + INTERVAL_NANOSECONDS;
    rs_meter_read(thread, NULL, NULL);
    rs_places_locate();
}

static void end_session(void)
{
    RS_SESSION_OR_RETURN();
    if (!rs_session_is_running())
        return;
    rs_session_end(NULL);
    look_for_awaited(true);
    rs_plan_publish();
}

static void finish(void)
{
    end_session();
    rs_places_locate();
}

static size_t extra_bytes(void)
{
    return RS_PLACES_BYTES;
}

static void enter_call(struct rs_thread *thread, struct rs_site *site)
{
    if (site->function->category != RS_CATEGORY_LIFECYCLE) /* those have no leave */
        rs_meter_cross_call(thread, true);
}

static void leave_call(struct rs_thread *thread, struct rs_site *site, uint64_t start, uint64_t end)
{
    (void)site, (void)start, (void)end;
    rs_meter_cross_call(thread, false);
}

/* Until the plan has a counter, regions and calls cost nothing more. */
int rs_counters_add(const char *name)
{
    RS_SESSION_OR_RETURN(-1);
    const struct rs_event *event = rs_session_count(name);
    __atomic_store_n(&awaiting, true, __ATOMIC_RELAXED);
    if (!rs_plan.counter_count)
        return -1;
    RS_SET_HOOK(rs_counters_source, region_leave, rs_meter_leave_region);
    RS_SET_HOOK(rs_counters_source, region_enter, enter_region);
    if (rs_setting_number(RS_SETTING_EVENTS_IN_MPI)) {
        RS_SET_HOOK(rs_counters_source, call_leave, leave_call);
        RS_SET_HOOK(rs_counters_source, call_enter, enter_call);
    }
    return event ? (int)(event - rs_plan.events) : -1;
}

static void start(void)
{
    rs_counters_add(rs_setting_text(RS_SETTING_EVENTS));
}

static void join(void)
{
    RS_SESSION_OR_RETURN();
    if (!rs_session_is_running() || rs_session_start())
        return;
    look_for_awaited(false);
    for (struct rs_thread *thread = rs_threads(); thread; thread = thread->next)
        rs_meter_begin_run(thread);
}

struct rs_source rs_counters_source = {
    .name = "counters",
    .setting = RS_SETTING_EVENTS,
    .has_region_state = true,
    .extra_bytes = extra_bytes,
    .start = start,
    .join = join,
    .finish = finish,
    .forked = rs_session_forked,
    .resume = rs_session_resume,
    .thread_begin = rs_session_begin_thread,
    .thread_end = rs_session_end_thread,
    .tick = tick,
    .unloading = rs_places_locate,
    .unloaded = rs_places_retire,
};

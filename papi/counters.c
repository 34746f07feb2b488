/* The counters' source: it connects the meters to what core measures. */
#include "papi/counters.h"

#include "base/settings.h"
#include "core/call.h"
#include "papi/meter.h"
#include "papi/observe.h"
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
        if (!counter->awaited || event->kind == RS_EVENT_REFUSED || rs_meter_has_seen(i))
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
            rs_session_request(other.name);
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
    struct rs_session_guard guard;
    checks++;
    if ((checks > EAGER_CHECKS && checks & (checks - 1)) || !rs_session_enter(&guard))
        return;
    if (rs_session_is_running())
        look_for_awaited(false);
    rs_session_leave(&guard);
}

static void enter_region(struct rs_thread *thread, struct rs_region *region, uint64_t now)
{
    if (RS_UNLIKELY(__atomic_load_n(&awaiting, __ATOMIC_RELAXED)) && thread->number == 0)
        check_awaited();
    rs_meter_enter_region(thread, region, now);
}

static void begin_thread(struct rs_thread *thread)
{
    struct rs_session_guard guard;
    if (!rs_session_enter(&guard))
        return;
    rs_session_begin_thread(thread);
    rs_session_leave(&guard);
}

static void end_thread(struct rs_thread *thread)
{
    struct rs_session_guard guard;
    rs_meter_abandon_reading(thread);
    if (!rs_session_enter(&guard))
        return;
    rs_session_end_thread(thread);
    rs_session_leave(&guard);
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
}

static void finish(void)
{
    struct rs_session_guard guard;
    if (!rs_session_enter(&guard))
        return;
    if (rs_session_is_running()) {
        rs_session_end(NULL);
        look_for_awaited(true);
        rs_plan_publish();
    }
    rs_session_leave(&guard);
}

/* The child shares the parent's counters, and lacks the pages through which PAPI reads them. */
static void forked(void)
{
    rs_session_forked();
    for (struct rs_thread *thread = rs_threads(); thread; thread = thread->next)
        thread->state[rs_counters_source.slot] = NULL;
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

void rs_counters_observe(void)
{
    __atomic_store_n(&awaiting, true, __ATOMIC_RELAXED);
    if (!rs_plan.counter_count)
        return;
    RS_SET_HOOK(rs_counters_source, region_leave, rs_meter_leave_region);
    RS_SET_HOOK(rs_counters_source, region_enter, enter_region);
    if (rs_setting_number(RS_SETTING_EVENTS_IN_MPI)) {
        RS_SET_HOOK(rs_counters_source, call_leave, leave_call);
        RS_SET_HOOK(rs_counters_source, call_enter, enter_call);
    }
}

static void start(void)
{
    struct rs_session_guard guard;
    if (!rs_session_enter(&guard))
        return;
    rs_session_request(rs_setting_text(RS_SETTING_EVENTS));
    rs_counters_observe();
    rs_session_leave(&guard);
}

/* A child cannot use its parent's PAPI. */
static void resume(void)
{
    if (rs_session_is_running())
        rs_session_disown();
}

static void join(void)
{
    struct rs_session_guard guard;
    if (!rs_session_enter(&guard))
        return;
    if (rs_session_is_running() && !rs_session_start()) {
        look_for_awaited(false);
        for (struct rs_thread *thread = rs_threads(); thread; thread = thread->next)
            rs_meter_begin_run(thread);
    }
    rs_session_leave(&guard);
}

struct rs_source rs_counters_source = {
    .name = "counters",
    .setting = RS_SETTING_EVENTS,
    .has_region_state = true,
    .start = start,
    .join = join,
    .finish = finish,
    .forked = forked,
    .resume = resume,
    .thread_begin = begin_thread,
    .thread_end = end_thread,
    .tick = tick,
};

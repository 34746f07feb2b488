#include "papi/session.h"

#include "core/symbol.h"
#include "core/timer.h"
#include "core/warn.h"
#include "papi/event_list.h"
#include "papi/library.h"
#include "papi/meter.h"
#include "papi/program_use.h"
#include "papi/rows.h"

#include <dlfcn.h>
#include <stdio.h>

#define PROGRAM_USES_PAPI \
    "the program uses PAPI itself, and keeps it; switch that off to count events with Rankscope"

enum { MILLISECOND = 1000000, READING_MILLISECONDS = 200 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool forked, running;
static char unusable[RS_REASON_SIZE];

static RS_THREAD_LOCAL bool holds_lock;
static RS_THREAD_LOCAL bool registered;
/* When a thread unregisters, PAPI frees the sets that it made, also those for other threads. */
static RS_THREAD_LOCAL bool made_others_sets;

struct rs_session_lock rs_session_lock(void)
{
    if (forked || holds_lock)
        return (struct rs_session_lock){0};
    holds_lock = true;
    return (struct rs_session_lock){true, rs_slow_begin(&lock, true)};
}

void rs_session_unlock(const struct rs_session_lock *held)
{
    if (!held->held)
        return;
    rs_slow_end(&held->slow_path);
    holds_lock = false;
}

void rs_session_forked(void)
{
    forked = true;
    for (struct rs_thread *thread = rs_threads(); thread; thread = thread->next)
        thread->state[rs_counters_source.slot] = NULL;
}

void rs_session_resume(void)
{
    if (!running)
        return;
    running = false;
    rs_session_end("PAPI was started before this process was forked");
}

static void give_way(void)
{
    RS_SESSION_OR_RETURN();
    rs_session_end(PROGRAM_USES_PAPI);
}

static int create_eventset(int *set)
{
    give_way();
    int (*real)(int *) = (int (*)(int *))rs_next_symbol("PAPI_create_eventset");
    return real ? real(set) : PAPI_ENOINIT;
}

/* Weak, so that librankscope.a and libpapi.a can be linked together. */
RS_EXPORT __attribute__((weak, alias("create_eventset"))) int PAPI_create_eventset(int *set);

RS_EXPORT __attribute__((weak)) void PAPI_shutdown(void)
{
    give_way();
    void (*real)(void) = (void (*)(void))rs_next_symbol("PAPI_shutdown");
    if (real)
        real();
}

/* Whether the link order puts PAPI in front of us, and some module refers to it. */
static bool program_may_use_papi_unseen(void)
{
    bool replaced_by_archive = PAPI_create_eventset != create_eventset && !rs_papi_loaded();
    void *first = dlsym(RTLD_DEFAULT, "PAPI_create_eventset");
    return replaced_by_archive ||
           (first && first != (void *)create_eventset && rs_program_refers_to_papi());
}

bool rs_session_is_running(void)
{
    return running;
}

static const char *start_papi(void)
{
    if (program_may_use_papi_unseen())
        return PROGRAM_USES_PAPI;
    const char *problem = rs_papi_open();
    if (problem)
        return problem;
    /* Then PAPI tells threads apart in the program's way, in which ours may all look alike. */
    if (rs_papi.is_initialized() & PAPI_THREAD_LEVEL_INITED)
        return PROGRAM_USES_PAPI;
    return rs_papi_start();
}

const char *rs_session_start(void)
{
    if (!running && !unusable[0]) {
        rs_source_add(&rs_counters_source);
        const char *problem = start_papi();
        running = !problem;
        if (problem)
            snprintf(unusable, sizeof unusable, "%s", problem);
    }
    if (running && !registered)
        registered = rs_papi.register_thread() == PAPI_OK;
    return running ? NULL : unusable;
}

static void close_meters(void)
{
    for (struct rs_thread *thread = rs_threads(); thread; thread = thread->next)
        rs_meter_close(thread);
}

void rs_session_end(const char *reason)
{
    if (unusable[0])
        return;
    if (running && !rs_session_start())
        close_meters();
    running = false;
    snprintf(unusable, sizeof unusable, "%s", reason ? reason : "measuring has finished");
    for (size_t i = 0; reason && i < rs_plan.event_count; i++)
        if (rs_plan.events[i].kind != RS_EVENT_REFUSED)
            rs_plan_refuse(rs_plan.events[i].name, reason);
    rs_plan_publish();
}

/* Keeps all threads' counts fresh for the profile of a killed job, and follows energy counters as
 * they wrap. It also switches among multiplexed sets. PAPI's own multiplexing scales totals since
 * the start by a factor of two digits, so differences between its readings are noise, and may be
 * negative. Here each region knows how long each event was really counted in it. */
static uint64_t read_threads(void)
{
    static uint64_t runs;
    RS_SESSION_OR_RETURN(0);
    /* Only a thread that starts sets need be known to PAPI, which allocates for it. */
    if (!running || (rs_plan.multiplexed && rs_session_start()))
        return 0;
    for (struct rs_thread *thread = rs_threads(); thread; thread = thread->next) {
        if (rs_plan.multiplexed)
            rs_meter_switch_set(thread);
        else
            rs_meter_read(thread, NULL, NULL);
        rs_meter_collect(thread);
    }
    /* Slices of one length could keep step with a periodic program, and always see one phase. */
    uint64_t mean = rs_plan.multiplexed ? RS_SLICE_MILLISECONDS : READING_MILLISECONDS;
    return mean * MILLISECOND / 2 + rs_hash(0, runs++) % (mean * MILLISECOND);
}

static void open_meters(void)
{
    static struct rs_task task = {.run = read_threads, .shares_descriptors = true};
    static bool has_task;
    made_others_sets = true;
    for (struct rs_thread *thread = rs_threads(); thread; thread = thread->next)
        if (thread->row->alive && thread->tid)
            rs_meter_open(thread);
    if (!has_task && !rs_timer_add(&task))
        rs_warn("events-reader", "no thread can be started, so events cannot be multiplexed, and "
                                 "energy may be missed");
    has_task = true;
}

struct rs_event *rs_session_count(const char *list)
{
    const char *problem = rs_session_start();
    if (!problem)
        close_meters(); /* trying an event needs the hardware to itself */
    struct rs_event *event = rs_event_list_add(list, problem);
    if (!problem && rs_plan.counter_count)
        open_meters();
    return event;
}

void rs_session_begin_thread(struct rs_thread *thread)
{
    RS_SESSION_OR_RETURN();
    if (running && rs_plan.counter_count && !rs_session_start())
        rs_meter_open(thread);
}

void rs_session_end_thread(struct rs_thread *thread)
{
    rs_meter_abandon_reading(thread);
    RS_SESSION_OR_RETURN();
    if (!running || !rs_plan.counter_count || rs_session_start())
        return;
    rs_meter_close(thread);
    if (!made_others_sets)
        registered = rs_papi.unregister_thread() != PAPI_OK;
}

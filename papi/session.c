#include "papi/session.h"

#include "core/workers.h"
#include "papi/library.h"
#include "papi/meter.h"
#include "papi/program_use.h"
#include "papi/reader.h"
#include "papi/request.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool forked, running;
static char unusable[RS_REASON_SIZE];

static RS_THREAD_LOCAL bool holds_lock;
static RS_THREAD_LOCAL bool registered;
/* When a thread unregisters, PAPI frees the sets that it made, also those for other threads. */
static RS_THREAD_LOCAL bool made_others_sets;

bool rs_session_enter(struct rs_session_guard *guard)
{
    if (forked || holds_lock)
        return false;
    holds_lock = true;
    feholdexcept(&guard->floating_point);
    rs_foreign_threads_begin(); /* some components start threads, and wait for them */
    guard->slow_path = rs_slow_begin(&lock, true);
    return true;
}

void rs_session_leave(const struct rs_session_guard *guard)
{
    rs_slow_end(&guard->slow_path);
    rs_foreign_threads_end();
    fesetenv(&guard->floating_point);
    holds_lock = false;
}

void rs_session_forked(void)
{
    forked = true;
}

void rs_session_disown(void)
{
    running = false;
    rs_session_end("PAPI was started before this process was forked");
}

bool rs_session_is_running(void)
{
    return running;
}

static const char *start_papi(void)
{
    if (rs_program_may_use_papi_unseen())
        return RS_PROGRAM_USES_PAPI;
    const char *problem = rs_papi_open();
    if (problem)
        return problem;
    /* Then PAPI tells threads apart in the program's way, in which ours may all look alike. */
    if (rs_papi.is_initialized() & PAPI_THREAD_LEVEL_INITED)
        return RS_PROGRAM_USES_PAPI;
    return rs_papi_start();
}

const char *rs_session_start(void)
{
    if (!running && !unusable[0]) {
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

static void open_meters(void)
{
    made_others_sets = true;
    for (struct rs_thread *thread = rs_threads(); thread; thread = thread->next)
        if (thread->row->alive && thread->tid)
            rs_meter_open(thread);
    rs_reader_start();
}

struct rs_event *rs_session_request(const char *list)
{
    const char *problem = rs_session_start();
    if (!problem)
        close_meters(); /* a trial needs the hardware to itself */

    struct rs_event *event = NULL;
    bool wants_default = false;
    char word[RS_EVENT_NAME_SIZE];
    while (rs_names_next(&list, word, sizeof word)) {
        if (problem && !rs_plan_find(word))
            rs_plan_refuse(word, problem);
        else if (!problem && strcasecmp(word, "default") == 0)
            wants_default = true;
        else if (!problem && !(event = rs_request(word)))
            rs_plan_renew_codes();
    }
    if (wants_default)
        rs_request_default();
    rs_plan_publish();

    if (!problem && rs_plan.counter_count)
        open_meters();
    return event;
}

void rs_session_begin_thread(struct rs_thread *thread)
{
    if (running && rs_plan.counter_count && !rs_session_start())
        rs_meter_open(thread);
}

void rs_session_end_thread(struct rs_thread *thread)
{
    if (!running || !rs_plan.counter_count || rs_session_start())
        return;
    rs_meter_close(thread);
    if (!made_others_sets)
        registered = rs_papi.unregister_thread() != PAPI_OK;
}

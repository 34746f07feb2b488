/* The source of where ranks and threads run, and of RANKSCOPE_PIN. */
#include "base/settings.h"
#include "core/clock.h"
#include "core/node.h"
#include "core/record.h"
#include "core/slow.h"
#include "core/source.h"
#include "sources/placement/pin.h"
#include "sources/placement/topology.h"
#include "sources/placement/watch.h"

#include <sched.h>

enum {
    LOOKS_AT_A_TIME = 4, /* each takes a CPU from the program for tens of microseconds */
    NANOSECONDS_BETWEEN_LOOKS = 200000000,
    SETTLING_NANOSECONDS = 2000000000, /* after this, a runtime has bound a new thread if it will */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool over, pinning, has_pinned;
static uint64_t last_pinned_at; /* 0 once all pinned threads have settled */

/* Begins a hook, which then runs alone. In a forked child, the lock may be held. */
#define LOCK_OR_RETURN \
    if (__atomic_load_n(&over, __ATOMIC_RELAXED)) \
        return; \
    RS_SLOW_PATH(&lock); \
    if (over) \
    return

static void unpin_all(void)
{
    pinning = false;
    for (struct rs_thread *thread = rs_threads(); thread; thread = thread->next) {
        struct rs_watched_thread *watch = rs_watch_of(thread);
        if (!watch)
            continue;
        rs_pin_undo(watch->tid);
        watch->core = -1;
        watch->row->flags &= ~RS_PLACE_PINNED;
    }
}

static void pin(const struct rs_thread *thread, struct rs_watched_thread *watch)
{
    watch->core = rs_pin_thread(watch->tid, thread->number);
    if (watch->core == RS_PIN_GIVEN_UP)
        unpin_all();
    if (watch->core < 0)
        return;
    watch->row->flags |= RS_PLACE_PINNED;
    last_pinned_at = rs_nanoseconds();
}

static void begin_thread(struct rs_thread *thread)
{
    LOCK_OR_RETURN;
    struct rs_watched_thread *watch = rs_watch_of(thread) ? NULL : rs_watch_begin(thread);
    if (watch && has_pinned && !pinning)
        rs_pin_undo(watch->tid);
    if (!watch || !pinning)
        return;
    pin(thread, watch);
    if (watch->core >= 0)
        rs_watch_restart(watch, false);
}

static void end_watching(struct rs_thread *thread)
{
    struct rs_watched_thread *watch = rs_watch_of(thread);
    if (!watch)
        return;
    if (watch->core >= 0)
        rs_pin_release(watch->core);
    rs_watch_end(watch);
}

static void end_thread(struct rs_thread *thread)
{
    LOCK_OR_RETURN;
    end_watching(thread);
}

static void restore_pins(void)
{
    if (!last_pinned_at)
        return;
    for (struct rs_thread *thread = rs_threads(); thread; thread = thread->next) {
        struct rs_watched_thread *watch = rs_watch_of(thread);
        if (watch && thread->number && watch->core >= 0 && rs_pin_restore(watch->tid, watch->core))
            rs_watch_restart(watch, false);
    }
    if (rs_nanoseconds() - last_pinned_at > SETTLING_NANOSECONDS)
        last_pinned_at = 0;
}

static void see_self(struct rs_thread *thread)
{
    if (thread->number != 0) /* the others' calls must not queue at a lock */
        return;
    LOCK_OR_RETURN;
    struct rs_watched_thread *watch = rs_watch_of(thread);
    restore_pins();
    if (watch)
        rs_watch_see(watch, sched_getcpu());
}

/* Keeps the rows fresh for the reader of a killed job, a few at a time. */
static void look_around(void)
{
    LOCK_OR_RETURN;
    static struct rs_thread *next;
    static uint64_t due;
    restore_pins();
    if (rs_nanoseconds() < due)
        return;
    due = rs_nanoseconds() + NANOSECONDS_BETWEEN_LOOKS;
    rs_topology_get(false);
    next = next ? next : rs_threads();
    for (int looks = 0; next && looks < LOOKS_AT_A_TIME; next = next->next) {
        struct rs_watched_thread *watch = rs_watch_of(next);
        looks += watch != NULL;
        if (watch && !rs_watch_update(watch))
            end_watching(next);
    }
}

static void end_all(void)
{
    LOCK_OR_RETURN;
    for (struct rs_thread *thread = rs_threads(); thread; thread = thread->next)
        end_watching(thread);
    rs_topology_get(true);
    __atomic_store_n(&over, true, __ATOMIC_RELAXED);
}

static void unpin_self(void)
{
    LOCK_OR_RETURN;
    if (has_pinned)
        rs_pin_undo(0);
}

static void forked(void)
{
    over = true;
}

/* Also in a forked child, which has the watches of its parent's threads. */
static void adopt_all(void)
{
    for (struct rs_thread *thread = rs_threads(); thread; thread = thread->next) {
        struct rs_watched_thread *watch = rs_watch_of(thread);
        if (watch) {
            watch->tid = 0;
            watch->row->flags &= ~RS_PLACE_STALE;
        }
        if (thread->tid && (watch = rs_watch_begin(thread)))
            rs_watch_restart(watch, true);
    }
}

static void start(void)
{
    rs_record_fact("launcher", rs_node_launch().launcher);
    if (rs_setting_number(RS_SETTING_PIN))
        rs_pin_announce();
    rs_topology_start();
    LOCK_OR_RETURN;
    adopt_all();
}

static void resume(void)
{
    adopt_all();
    over = false;
}

/* The list has the latest thread first, and the cores go to the earliest. */
static void begin_run(struct rs_thread *first)
{
    for (struct rs_thread *end = NULL; end != first;) {
        struct rs_thread *thread = first;
        while (thread->next != end)
            thread = thread->next;
        struct rs_watched_thread *watch = rs_watch_of(thread);
        if (watch && pinning)
            pin(thread, watch);
        if (watch)
            rs_watch_restart(watch, true);
        end = thread;
    }
}

static void join(void)
{
    LOCK_OR_RETURN;
    rs_topology_get(false);
    has_pinned = pinning = rs_setting_number(RS_SETTING_PIN) && rs_pin_decide();
    begin_run(rs_threads());
}

struct rs_source rs_placement_source = {
    .name = "placement",
    .start = start,
    .join = join,
    .finish = end_all,
    .forked = forked,
    .resume = resume,
    .thread_begin = begin_thread,
    .thread_end = end_thread,
    .foreign_thread_begin = unpin_self,
    .heartbeat = look_around,
    .tick = see_self,
};

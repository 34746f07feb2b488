/* Keeps a thread's row (struct rs_place_row) up to date, from any thread. Not thread-safe. */
#ifndef RS_SOURCES_PLACEMENT_WATCH_H
#define RS_SOURCES_PLACEMENT_WATCH_H

#include "base/formats/placement.h"
#include "core/thread.h"

struct rs_watched_thread {
    struct rs_place_row *row;
    size_t words;
    pid_t tid;  /* 0 once the thread has ended */
    int core;   /* that we pinned it to, or -1 */
    bool young; /* not looked at since it began, so its runtime may not have bound it yet */
    uint64_t earlier[RS_USAGES]; /* by the threads that had this number before */
    uint64_t origin[RS_USAGES];
};

extern struct rs_source rs_placement_source;

/* The thread's watch while it is being watched, or NULL. */
static inline struct rs_watched_thread *rs_watch_of(const struct rs_thread *thread)
{
    struct rs_watched_thread *watch = thread->state[rs_placement_source.slot];
    return watch && watch->tid ? watch : NULL;
}

/* Starts watching thread->tid, with all that it has used so far. NULL without room. */
struct rs_watched_thread *rs_watch_begin(struct rs_thread *thread);

/* False if the thread is gone. */
bool rs_watch_update(struct rs_watched_thread *watch);

/* Forgets where the thread has been, and with `usage_too` what it has used. */
void rs_watch_restart(struct rs_watched_thread *watch, bool usage_too);

/* Notes that the thread is on this CPU. Cheap. */
void rs_watch_see(struct rs_watched_thread *watch, int cpu);

/* Takes the last look, if the thread is still there. */
void rs_watch_end(struct rs_watched_thread *watch);

#endif

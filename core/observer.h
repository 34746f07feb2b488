/* Hooks through which optional parts (counters, placement, the trace) follow what core measures. */
#ifndef RS_CORE_OBSERVER_H
#define RS_CORE_OBSERVER_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

struct rs_region;
struct rs_site;
struct rs_thread;

enum rs_transfer_kind {
    RS_TRANSFER_SEND,       /* started; complete as well, unless pending */
    RS_TRANSFER_SEND_DONE,  /* small sends may share a request: then it names the latest */
    RS_TRANSFER_RECEIVE,    /* complete, with the real source, tag and size */
    RS_TRANSFER_PROBE,      /* a message was seen and left for a later receive */
    RS_TRANSFER_COLLECTIVE, /* started; complete as well, unless pending */
    RS_TRANSFER_COLLECTIVE_DONE,
    RS_TRANSFER_ONE_SIDED,
};

/* What a call did, as needed to match it with other ranks' calls. */
struct rs_transfer {
    enum rs_transfer_kind kind;
    bool pending;     /* a later call completes it */
    bool synchronous; /* MPI_Ssend and its like */
    bool wildcard;    /* a receive or probe from MPI_ANY_SOURCE */
    int32_t peer;     /* or a collective's root: a world rank or RS_PEER_* */
    int32_t tag;
    int32_t members; /* of a collective, both groups */
    uint64_t comm;   /* its id */
    uint64_t bytes;
    /* For a collective, its sequence number on the communicator. Otherwise it rises with the order
     * in which the thread posted its sends and receives, and a completion repeats it. */
    uint64_t order;
    uint64_t posted; /* the start of the call that posted it */
};

/* Any member may be NULL. Those that take a thread run on it, and must keep errno. */
struct rs_observer {
    /* For threads that attach after rs_observe; the observer sees to earlier ones itself. */
    void (*thread_begin)(struct rs_thread *thread);
    /* Open regions are closed before it. Not called for the main thread. */
    void (*thread_end)(struct rs_thread *thread);
    /* On the last to end of the main thread and the attached ones, when no exit has come first. */
    void (*last_thread_end)(void);
    /* For outermost entries only. On both, thread->region is the region. */
    void (*region_enter)(struct rs_thread *thread, struct rs_region *region, uint64_t now);
    void (*region_leave)(struct rs_thread *thread, struct rs_region *region, uint64_t now);
    /* Before something new is filed under thread->region. It may leave regions that are dead. */
    void (*settle)(struct rs_thread *thread);
    /* For counted calls. While either is observed, every poll is timed. */
    void (*call_enter)(struct rs_thread *thread, struct rs_site *site);
    void (*call_leave)(struct rs_thread *thread, struct rs_site *site, uint64_t start,
                       uint64_t end);
    /* Before the call_leave of the call that made it; also while paused, when there is none. */
    void (*transfer)(struct rs_thread *thread, const struct rs_transfer *transfer);
    /* After a call, when a timeline bin closes and at least once a second. */
    void (*tick)(struct rs_thread *thread);
    /* On the timer's thread (timer.h), about once a second while MPI is initialized. */
    void (*heartbeat)(void);
    /* MPI_Pcontrol, with any level. */
    void (*control)(struct rs_thread *thread, int level);
    /* Once, on the thread that finishes, before the record is sent or left. Regions that are still
     * open stay so, and other threads may still be running. */
    void (*finish)(void);
    /* The code from `start` up to `end` is gone, and other code may take its addresses. On the
     * thread that called dlclose; others may be running. */
    void (*unloaded)(uintptr_t start, uintptr_t end);
    /* In a forked child. It has no record, or a copy that counts only if it joins a world. */
    void (*forked)(void);
};

/* Whether any observer has the hooks that the hot path would have to call. */
struct rs_observed {
    bool regions, calls, transfers;
    bool calls_or_transfers;
    bool call_entries; /* of `calls`, the entries too */
    bool by_several;   /* more than one has call_leave, or transfer */
};
extern struct rs_observed rs_observed RS_SHARED(observed);

/* Adds an observer, which must outlive the process's measuring. Thread-safe. */
void rs_observe(const struct rs_observer *observer) RS_SHARED(observe);

/* Removes one, also from within a hook. Other threads may yet call its hooks once more. */
void rs_unobserve(const struct rs_observer *observer) RS_SHARED(unobserve);

/* NULL-terminated. */
const struct rs_observer *const *rs_observers(void);

/* Calls a hook of every observer that has it, as in RS_NOTIFY(tick, (thread)). */
#define RS_NOTIFY(hook, arguments) \
    for (const struct rs_observer *const *each_ = rs_observers(); *each_; each_++) \
        if ((*each_)->hook) \
    (*each_)->hook arguments

#endif

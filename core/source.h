/* A source measures one thing beside core's calls and regions. It is one struct rs_source, and core
 * knows no more of it. Those in runtime/sources.def start with the library. An adapter adds its own
 * when the program first uses it. docs/development.md has the steps for a new one. */
#ifndef RS_CORE_SOURCE_H
#define RS_CORE_SOURCE_H

#include "base/formats/transfer.h"
#include "base/settings.h"

struct rs_file_call;
struct rs_region;
struct rs_site;
struct rs_thread;

/* Slot 0 is always NULL, so that a source finds no state before it has been added. */
enum { RS_THREAD_SLOTS = 24, RS_REGION_SLOTS = 8 };

/* Any member but the name may be left out. Hooks that take a thread run on it. All keep errno. */
struct rs_source {
    const char *name;
    enum rs_setting setting; /* a listed source does not start if this is "off" or empty */
    bool has_region_state;

    /* A listed source's share of the record, which is its `room` for rs_record_append: a part of
     * what RANKSCOPE_MEMORY allows, or else the bytes that it adds to that. */
    unsigned percent;
    size_t (*extra_bytes)(void);

    /* The process's life, in order. rs_threads() has the program's threads so far, attached or
     * not, and thread_begin may run on others meanwhile. Without MPI, there may be no join. */
    void (*start)(void);
    void (*join)(void);      /* the rank is known; on the thread that initialized MPI */
    void (*begin_run)(void); /* next: the wall time has started, so be quick */
    /* Once, on the thread that finishes, before the record is sent or left. Regions that are still
     * open stay so, and other threads may still be running. */
    void (*finish)(void);
    /* In a forked child, where any lock may be held. Write nothing more, until and unless `resume`
     * tells that the child goes on with a copy of the record as it was before the join. */
    void (*forked)(void);
    void (*resume)(void);

    /* When one of the program's threads attaches: as it starts, or else at its first call. */
    void (*thread_begin)(struct rs_thread *thread);
    /* Open regions are closed before it. Not called for the main thread. */
    void (*thread_end)(struct rs_thread *thread);
    void (*foreign_thread_begin)(void); /* on a new thread of MPI's, PAPI's or ours */
    /* On the last to end of the main thread and the attached ones, when no exit has come first. */
    void (*last_thread_end)(void);

    /* On the timer's thread (timer.h), from the join: 20 times a second at first, later once. */
    void (*heartbeat)(void);
    /* After a call, when a timeline bin closes and at least once a second. */
    void (*tick)(struct rs_thread *thread);
    void (*file_call)(struct rs_file_call *call);         /* one of MPI's, on its thread */
    void (*control)(struct rs_thread *thread, int level); /* MPI_Pcontrol */
    void (*unloading)(void); /* before each dlclose, which may unload nothing */
    /* The code from `start` up to `end` is gone, and other code may take its addresses. On the
     * thread that called dlclose; others may be running. */
    void (*unloaded)(uintptr_t start, uintptr_t end);
    /* Before something new is filed under thread->region. It may leave regions that are dead. */
    void (*settle)(struct rs_thread *thread);
    void (*hooks_changed)(void); /* those of any source; rs_observed is up to date */

    /* The rest slow down every region or call. A source that is on by default reads the thread's
     * row instead. For outermost entries only; on both, thread->region is the region. */
    void (*region_enter)(struct rs_thread *thread, struct rs_region *region, uint64_t now);
    void (*region_leave)(struct rs_thread *thread, struct rs_region *region, uint64_t now);
    /* For counted calls. While either is set, every poll is timed. */
    void (*call_enter)(struct rs_thread *thread, struct rs_site *site);
    void (*call_leave)(struct rs_thread *thread, struct rs_site *site, uint64_t start,
                       uint64_t end);
    /* Before the call_leave of the call that made it; also while paused, when there is none. */
    void (*transfer)(struct rs_thread *thread, const struct rs_transfer *transfer);

    /* Core's to set. */
    unsigned slot;        /* its place in thread->state[] */
    unsigned region_slot; /* and in region->state[] */
    unsigned room;
};

/* Gives a source its slots and runs its hooks from now on, unless that is so already. It must last
 * as long as the process. Thread-safe. */
void rs_source_add(struct rs_source *source) RS_SHARED(source_add);

/* Changes a hook of a source, also from within a hook. Other threads may yet call the old one. */
#define RS_SET_HOOK(source, hook, function) \
    (__atomic_store_n(&(source).hook, function, __ATOMIC_RELAXED), rs_sources_review())
void rs_sources_review(void);

/* Calls a hook of every source that has it, as in RS_NOTIFY(tick, (thread)). */
#define RS_NOTIFY(hook, arguments) \
    do { \
        for (struct rs_source **each_ = rs_sources, *source_; \
             (source_ = __atomic_load_n(each_, __ATOMIC_ACQUIRE)); each_++) { \
            __auto_type hook_ = __atomic_load_n(&source_->hook, __ATOMIC_RELAXED); \
            if (hook_) \
                hook_ arguments; \
        } \
    } while (0)
extern struct rs_source *rs_sources[RS_THREAD_SLOTS] RS_LOCAL;

/* Whether any source has the hooks that the hot path would have to call. */
struct rs_observed {
    bool regions, calls;
    /* NULL, or the one source's hook, or a function that calls those of several. */
    __typeof__(rs_sources[0]->call_enter) call_enter;
    __typeof__(rs_sources[0]->call_leave) call_leave;
    __typeof__(rs_sources[0]->transfer) transfer;
};
extern struct rs_observed rs_observed RS_SHARED(observed);

/* RS_NOTIFY for those three, without a walk over the sources. */
#define RS_NOTIFY_OBSERVED(hook, arguments) \
    do { \
        __auto_type hook_ = __atomic_load_n(&rs_observed.hook, __ATOMIC_RELAXED); \
        if (RS_UNLIKELY(hook_)) \
            hook_ arguments; \
    } while (0)

#endif

/* Each thread's tree of timed regions. A node is open at most once, so it is its own stack frame.
 * Callers pass the time, which keeps the clock's reads where they want them. errno is kept. */
#ifndef RS_CORE_REGION_H
#define RS_CORE_REGION_H

#include "core/clock.h"
#include "core/marks.h"
#include "core/name.h"
#include "core/source.h"
#include "core/thread.h"

enum { RS_REGION_DEPTH_LIMIT = 256 }; /* deeper regions are summed in one "(other)" node */

struct rs_region {
    struct rs_region_row *row;
    const struct rs_name_block *name; /* NULL at the root */
    struct rs_region *parent;         /* NULL at the root */
    struct rs_region *last_child;     /* these two are for rs_region_guess */
    struct rs_region *successor;
    uint32_t id;        /* the row's; 0 at the root */
    uint32_t recursion; /* open entries beyond the outermost */
    uint64_t call_ticks_at_entry;
    uint64_t best_own_ticks; /* the shortest entry, calls left out */
    uint32_t depth;
    bool absorbs;   /* an "(other)" node: all that starts within it counts as its recursion */
    bool automatic; /* a compiler hook's: a stop from within it crosses nothing */
    void *state[RS_REGION_SLOTS]; /* each source's, by its region_slot */
};

/* Slow paths of the functions below. */
struct rs_region *rs_region_add(struct rs_thread *thread, const struct rs_name_block *name)
    RS_SHARED(region_add);
void rs_region_notify(struct rs_thread *thread, bool entering, uint64_t now)
    RS_SHARED(region_notify);

/* The node that starting `name` now would enter: the innermost one itself for direct recursion.
 * Never NULL. It stays right for as long as thread->region is the same node. */
RS_INLINE struct rs_region *rs_region_child(struct rs_thread *thread,
                                            const struct rs_name_block *name)
{
    struct rs_region *child =
        rs_map_get(&thread->regions, (uintptr_t)thread->region, (uintptr_t)name);
    return RS_LIKELY(child) ? child : rs_region_add(thread, name);
}

/* The child that followed the innermost node's last child before, or NULL. */
RS_INLINE struct rs_region *rs_region_guess(const struct rs_thread *thread)
{
    const struct rs_region *last = thread->region->last_child;
    return RS_LIKELY(last) ? last->successor : NULL;
}

/* Tells rs_region_guess of the node that is about to be entered. */
RS_INLINE void rs_region_correct_guess(const struct rs_thread *thread, struct rs_region *child)
{
    struct rs_region *parent = thread->region;
    if (child == parent || child->absorbs)
        return;
    if (parent->last_child)
        parent->last_child->successor = child;
    parent->last_child = child;
}

/* Whether the counter is the clock and nothing observes regions, as the two below need. */
RS_INLINE bool rs_regions_are_plain(void)
{
    return RS_LIKELY(!rs_observed.regions) && RS_LIKELY(rs_clock_uses_counter);
}

/* rs_region_enter for a node other than the innermost, without the sources' hooks. */
RS_INLINE void rs_region_open(struct rs_thread *thread, struct rs_region *region, uint64_t now)
{
    struct rs_thread_row *state = thread->row;
    struct rs_region_row *row = region->row;
    rs_thread_mark(thread);
    row->count++;
    thread->region = region;
    state->region = region->id;
    region->call_ticks_at_entry = state->call_ticks;
    row->started = now;
}

/* rs_region_leave for an outermost entry, without the sources' hooks. */
RS_INLINE void rs_region_close(struct rs_thread *thread, uint64_t now)
{
    struct rs_region *region = thread->region;
    struct rs_region_row *row = region->row;
    uint64_t ticks = rs_elapsed(row->started, now);
    row->started = 0;
    row->ticks += ticks;
    if (RS_UNLIKELY(ticks < row->min))
        row->min = ticks;
    if (RS_UNLIKELY(ticks > row->max))
        row->max = ticks;

    /* A parent's overrun includes its child's, so it must be clearly larger to take the blame. */
    uint64_t own = rs_elapsed(thread->row->call_ticks - region->call_ticks_at_entry, ticks);
    if (RS_UNLIKELY(own < region->best_own_ticks)) {
        region->best_own_ticks = own;
    } else if (RS_UNLIKELY(own - region->best_own_ticks > thread->overrun + thread->overrun / 2)) {
        thread->overrun = own - region->best_own_ticks;
        thread->came_from = region->id;
    }
    rs_thread_mark(thread);
    thread->region = region->parent;
    thread->row->region = region->parent->id;
}

/* Enters a node that rs_region_child gave. */
RS_INLINE void rs_region_enter(struct rs_thread *thread, struct rs_region *region, uint64_t now)
{
    if (RS_UNLIKELY(region == thread->region)) {
        region->row->count++;
        region->recursion++;
        return;
    }
    rs_region_open(thread, region, now);
    if (RS_UNLIKELY(rs_observed.regions))
        rs_region_notify(thread, true, now);
}

/* Leaves the innermost entry, of which there must be one. */
RS_INLINE void rs_region_leave(struct rs_thread *thread, uint64_t now)
{
    if (RS_UNLIKELY(thread->region->recursion)) {
        thread->region->recursion--;
        return;
    }
    if (RS_UNLIKELY(rs_observed.regions))
        rs_region_notify(thread, false, now);
    rs_region_close(thread, now);
}

enum rs_stop {
    RS_STOP_CLEAN,
    RS_STOP_CROSSED,  /* regions that were open inside it were closed with it */
    RS_STOP_NOT_OPEN, /* nothing changed */
};

/* Leaves the innermost open entry of `name`. It warns of nothing: that is the caller's to word. */
enum rs_stop rs_region_stop(struct rs_thread *thread, const struct rs_name_block *name,
                            uint64_t now) RS_SHARED(region_stop);

/* rs_name_of_text, with no lock once the thread has used the text. */
struct rs_name_block *rs_region_name(struct rs_thread *thread, const char *text, size_t length)
    RS_SHARED(region_name);

/* The same, but NULL if the thread has not used the text. */
struct rs_name_block *rs_region_known_name(struct rs_thread *thread, const char *text,
                                           size_t length);

/* rs_region_child of rs_region_name. */
struct rs_region *rs_region_child_named(struct rs_thread *thread, const char *text, size_t length)
    RS_SHARED(region_child_named);

/* Runs the sources' settle. Returns whether the innermost region changed. */
bool rs_region_settle(struct rs_thread *thread);

/* For thread.c: a new thread's root, or NULL without memory. */
struct rs_region *rs_region_new_root(void);

#endif

/* A thread's part in OpenMP, whichever the runtime. At each moment it works or it waits, and while
 * it waits its row shows RS_ACTIVITY_OPENMP. A worker also waits between regions.
 *
 * All functions run on the thread, and keep errno. */
#ifndef RS_SOURCES_OPENMP_THREAD_H
#define RS_SOURCES_OPENMP_THREAD_H

#include "base/formats/openmp.h"
#include "core/activity.h"

/* A thread's figures in one region. The team's primary thread reads them when that ends. */
struct rs_member {
    _Alignas(RS_CACHE_LINE) uint64_t started; /* the region's start, once these are its figures */
    uint64_t work_ticks, lock_ticks;
};

struct rs_omp_thread {
    struct rs_thread *thread;
    struct rs_member *member; /* NULL outside all regions; a worker keeps its last */
    bool is_waiting;
    uint64_t resumed; /* when it last began to work */
    struct rs_span wait;
    struct rs_team_thread_block *block;

    struct rs_team *team;  /* the innermost that it started and has not ended */
    struct rs_team *first; /* the one for regions that are within none of its own */

    /* For ompt.c. */
    unsigned unmeasured;       /* open regions that have no team */
    uint64_t asked;            /* when it last asked for a lock */
    const void *caller, *body; /* of the region that it is about to begin, if gomp.c knows */

    /* For construct.c. */
    struct rs_map by_address, by_place;
    struct rs_construct_row *other;
    unsigned unloads;
};

extern struct rs_source rs_openmp_source;
extern bool rs_omp_is_measuring RS_LOCAL;

RS_INLINE struct rs_omp_thread *rs_omp_state(const struct rs_thread *thread)
{
    return thread->state[rs_openmp_source.slot];
}

/* The calling thread's state, or NULL if it has none yet or nothing is measured. */
RS_INLINE struct rs_omp_thread *rs_omp_self(void)
{
    return __atomic_load_n(&rs_omp_is_measuring, __ATOMIC_RELAXED) && rs_self
               ? rs_omp_state(rs_self)
               : NULL;
}

struct rs_omp_thread *rs_omp_add_self(void);

/* As rs_omp_self, but makes the state if need be. */
RS_INLINE struct rs_omp_thread *rs_omp_attach(void)
{
    struct rs_omp_thread *self = rs_omp_self();
    return RS_LIKELY(self) ? self : rs_omp_add_self();
}

/* Does nothing if the thread is waiting already. */
RS_INLINE void rs_omp_wait(struct rs_omp_thread *self, uint64_t now)
{
    if (self->is_waiting)
        return;
    self->is_waiting = true;
    if (self->member)
        self->member->work_ticks += rs_elapsed(self->resumed, now);
    const struct rs_in_flight shown = {.peer = RS_PEER_NONE, .activity = RS_ACTIVITY_OPENMP};
    rs_span_begin(self->thread, &self->wait, shown, now);
}

/* Returns the ticks of the wait that this ends, if any. It does not touch the member, which the
 * primary thread may have read by now. */
RS_INLINE uint64_t rs_omp_resume(struct rs_omp_thread *self, uint64_t now)
{
    if (!self->is_waiting)
        return 0;
    self->is_waiting = false;
    self->resumed = now;
    return rs_span_end(self->thread, &self->wait, now);
}

/* The same after a wait for a lock, a critical section or a turn in an ordered loop. */
RS_INLINE void rs_omp_acquire(struct rs_omp_thread *self, uint64_t now)
{
    self->member->lock_ticks += rs_omp_resume(self, now);
}

#endif

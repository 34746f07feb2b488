/* Parallel regions. The primary thread begins and ends one, and all of its team join it between. */
#ifndef RS_SOURCES_OPENMP_TEAM_H
#define RS_SOURCES_OPENMP_TEAM_H

#include "sources/openmp/thread.h"

/* A thread has one for each level of nesting, which it uses again and never frees. */
struct rs_team {
    /* What workers read, in one cache line. The first four are gomp.c's. */
    void *reductions; /* libgomp looks for them at the start of a body's argument */
    void (*body)(void *);
    void *data;
    const struct rs_gomp_runtime *runtime;
    uint64_t started;
    struct rs_member *members;
    uint32_t capacity;
    bool is_outermost;

    _Alignas(RS_CACHE_LINE) struct rs_construct_row *row;
    uint32_t threads;
    int level; /* gomp.c's */
    struct rs_team *outer, *inner;
    /* What the primary thread goes back to. */
    struct rs_member *outer_member;
    uint64_t outer_resumed;
    bool was_waiting;
};

/* For a team of at most `threads`; see rs_construct_find for the rest. NULL if the region is not to
 * be measured. The thread then waits until it joins. */
struct rs_team *rs_team_begin(struct rs_omp_thread *self, unsigned threads, const void *caller,
                              const void *body);

/* The thread works from now on. Only number 0 has to know how many `threads` there are. Returns its
 * state, or NULL if it is not measured. */
struct rs_omp_thread *rs_team_join(struct rs_team *team, unsigned number, unsigned threads);

/* Ends self->team, all of whose workers wait by now. */
void rs_team_end(struct rs_omp_thread *self);

#endif

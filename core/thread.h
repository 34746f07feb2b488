/* What each thread measures with. Only the thread itself may use its struct rs_thread. */
#ifndef RS_CORE_THREAD_H
#define RS_CORE_THREAD_H

#include "base/formats/record.h"
#include "core/map.h"
#include "core/source.h"

#include <sys/types.h>

enum { RS_RECENT_REGIONS = 64 };

/* Never freed: when its thread ends, the next new thread takes it over, sources' state included. */
struct rs_thread {
    struct rs_thread_row *row;
    struct rs_region *region; /* the innermost open one, or the root */
    struct rs_map sites;
    uint64_t draws;               /* the last random number */
    uint64_t overrun;             /* by how much came_from overran */
    uint64_t outside_mark;        /* ticks less call_ticks, at the end of the latest collective */
    uint32_t came_from;           /* see struct rs_wait_sample */
    uint16_t number;              /* 0 is the main thread */
    void *state[RS_THREAD_SLOTS]; /* each source's, by its slot */
    struct rs_map regions;
    struct rs_map pairs;
    struct rs_map functions;
    struct rs_region *recent_regions[RS_RECENT_REGIONS];
    struct rs_timeline_block *timeline;
    uint64_t timeline_origin; /* the record's start_tick when the timeline began */
    uint64_t estimated_ticks; /* the part of the row's call_ticks that poll.h estimated */
    pid_t tid;                /* the kernel's; 0 while idle */
    struct rs_thread *next_idle;
    struct rs_thread *next; /* in the list of all */
};

/* NULL until the thread attaches, and again once it has ended. */
extern RS_THREAD_LOCAL struct rs_thread *rs_self RS_SHARED(self);

/* Uniform over 64 bits; the high ones are the more random. */
RS_INLINE uint64_t rs_thread_random(struct rs_thread *thread)
{
    return thread->draws = thread->draws * UINT64_C(0xd1342543de82ef95) + 1;
}

/* The first of all threads, ended ones too. The list only grows, at its head. */
struct rs_thread *rs_threads(void) RS_SHARED(threads);

#endif

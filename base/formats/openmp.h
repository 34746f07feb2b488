/* OpenMP's blocks in the record (see base/formats/record.h). A thread's waiting in the runtime,
 * within parallel regions and between them, is in its own row as RS_ACTIVITY_OPENMP. */
#ifndef RS_BASE_FORMATS_OPENMP_H
#define RS_BASE_FORMATS_OPENMP_H

#include "base/formats/record.h"

enum {
    RS_BLOCK_CONSTRUCT = RS_KINDS_OF('O'),
    RS_BLOCK_TEAM_THREAD,
};

/* Sums over the regions that have ended. A nested region is work of the one around it. */
struct rs_construct_sums {
    uint64_t count;
    uint64_t threads; /* of the largest team */
    uint64_t ticks;
    uint64_t team_ticks;    /* each region's ticks times its threads */
    uint64_t busiest_ticks; /* the work of each region's busiest thread, times its threads */
    uint64_t work_ticks;    /* of all threads, as is the next */
    uint64_t lock_ticks;
};

/* The regions that one thread started at one parallel construct. */
struct rs_construct_row {
    struct rs_block block;
    uint32_t site;    /* where the runtime was called; 0 in the "(other)" row */
    uint32_t body;    /* a site in the first instruction of the region's code, or 0 */
    uint64_t started; /* 0 unless a region is open that is within no other */
    struct rs_construct_sums sums;
};

/* A thread that has been in a team. */
struct rs_team_thread_block {
    struct rs_block block;
    uint32_t is_worker;    /* the runtime made it, so it has nothing to do outside regions */
    uint32_t most_at_once; /* the threads in all teams, at most, when it began one */
    /* Of the latest outermost region that it joined. */
    uint64_t started, joined;
    uint64_t waited_before; /* its row's OpenMP ticks on joining */
};

#endif

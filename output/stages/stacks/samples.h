/* One rank's samples, named and summed by stack: what the parts of this stage read. */
#ifndef RS_OUTPUT_STAGES_STACKS_SAMPLES_H
#define RS_OUTPUT_STAGES_STACKS_SAMPLES_H

#include "output/read/frames.h"

/* The samples of a thread with the same region, routines, line and call site. */
struct rs_stack {
    int32_t thread;
    rs_text region;
    rs_text site; /* of the call that it ends in */
    rs_text line; /* in the innermost routine */
    struct rs_script_place script;
    uint64_t hash; /* of the names, and the same on every node */
    /* In `routines`, innermost first; at least one. In a wrapped call, that is the function's. */
    uint32_t first, depth;
    enum rs_activity activity;
    bool communicates; /* it ends in a call of MPI or UPC */
    unsigned quality;  /* enum rs_quality */
    uint64_t samples;
    double time;
};

/* Start from zeroes. Loading another rank reuses the memory. */
struct rs_samples {
    int32_t rank;
    struct rs_stack *stacks; /* those of one thread and region are together */
    uint32_t *routines;
    size_t count;

    size_t capacity, routine_count, routine_capacity;
};

void rs_samples_load(struct rs_samples *samples, const struct rs_rank *rank);
void rs_samples_free(struct rs_samples *samples);

/* Of the routines from `from` outwards, the first that has a name and is not the C library's; or
 * `depth`. */
uint32_t rs_first_telling(const uint32_t *routines, uint32_t from, uint32_t depth);

/* For sorting. Equal sums stay equal, although their rounding depends on the order of the terms. */
int rs_longer_first(double a, double b);

/* A rank's share of rows that the job has `budget` of. */
size_t rs_rows_for_rank(size_t budget, int32_t world_size);

#endif

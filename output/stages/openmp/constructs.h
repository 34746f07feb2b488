/* A rank's parallel constructs, in seconds. */
#ifndef RS_OUTPUT_STAGES_OPENMP_CONSTRUCTS_H
#define RS_OUTPUT_STAGES_OPENMP_CONSTRUCTS_H

#include "output/stages/stage.h"

struct rs_construct {
    rs_text site, caller;
    unsigned quality; /* enum rs_quality */
    int32_t threads;
    uint64_t count;
    double time;
    /* Summed over threads. The first three make up the teams' time in the regions. */
    double work_time, barrier_time, lock_time;
    double imbalance_time; /* of the two waits, what even work in each region would have saved */
    struct rs_spread spread;
};

/* Totals of struct rs_construct, by site and caller. */
struct rs_totals *rs_constructs_new(struct rs_job *job, enum rs_needed needed);

/* Adds the rank's. A region that is open ends with the record. */
void rs_constructs_read(struct rs_totals *constructs, const struct rs_rank *rank);

/* For later stages: in `rank`, that rank's; and from `end` on, the job's. */
const struct rs_totals *rs_constructs_of_rank(const struct rs_job *job);
const struct rs_totals *rs_constructs_of_job(const struct rs_job *job);

#endif

/* The table stacks. It is bounded twice: each rank's rows are thinned to its share of a budget, and
 * only stacks with some weight in the whole job get a text of their own. */
#ifndef RS_OUTPUT_STAGES_STACKS_PATHS_H
#define RS_OUTPUT_STAGES_STACKS_PATHS_H

#include "output/stages/stacks/callers.h"

struct rs_paths_part {
    struct rs_table *table;
    struct rs_totals *weights;
    struct rs_spill *spill;
    struct rs_index known; /* this node's stacks, by hash */
    size_t row_count;
};

void rs_paths_begin(struct rs_paths_part *paths, struct rs_job *job);
void rs_paths_add(struct rs_paths_part *paths, const struct rs_job *job,
                  const struct rs_samples *samples);

/* For `shared`. `job_time` is all that the job sampled. Stacks in MPI go on to `callers`. */
void rs_paths_write(struct rs_paths_part *paths, double job_time, struct rs_callers_part *callers);

void rs_paths_release(struct rs_paths_part *paths);

#endif

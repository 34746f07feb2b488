/* What later stages can ask of the samples. All times are CPU time, and estimates. */
#ifndef RS_OUTPUT_STAGES_STACKS_STACKS_H
#define RS_OUTPUT_STAGES_STACKS_STACKS_H

#include "output/stages/stacks/paths.h"

/* Of the job, from `shared` on. */
struct rs_sampling {
    double time, work_time; /* sampled; and of that, outside MPI */
    double cpu_time;        /* of the sampled threads, with what no sample covers */
    uint64_t samples, work_samples;
    int32_t ranks_on, ranks_off;
    bool has_regions;
    rs_text advice; /* why sampling was off, and what would allow it */
    rs_text gap;    /* the same for what it left out where it was on */
};

struct rs_stacks {
    struct rs_samples samples; /* in the step `rank`, that rank's */
    struct rs_code_part code;
    struct rs_callers_part callers;
    struct rs_paths_part paths;
    struct rs_totals *sampling; /* one struct rs_sampling */
    struct rs_table *threads;
    rs_text note;
};

static inline const struct rs_stacks *rs_stacks(const struct rs_job *job)
{
    return rs_job_state(job, &rs_stacks_stage);
}

/* The stage's part of the summary. */
void rs_stacks_print(const struct rs_stacks *stacks, const struct rs_job *job, FILE *out);

#endif

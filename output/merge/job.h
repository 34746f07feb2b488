/* What stands behind the struct rs_job that stages see. For merge.c. */
#ifndef RS_OUTPUT_MERGE_JOB_H
#define RS_OUTPUT_MERGE_JOB_H

#include "output/hdf5/file.h"
#include "output/reduce/tables.h"
#include "output/stages/stage.h"

enum {
#define RS_STAGE(name) RS_STAGE_##name,
#include "output/stages/stages.def"
#undef RS_STAGE
    RS_STAGES
};

extern const struct rs_stage *const rs_stages[RS_STAGES];

struct rs_whole_job {
    struct rs_job job; /* first, so that it leads here */
    void *states[RS_STAGES];
    struct rs_exchange exchange;
    struct rs_spills spills;
    struct rs_tables tables;
    struct rs_file *file; /* the root's, from its first record on */
    struct rs_list *briefs, *positions;
    struct rs_totals *census;
};

/* Each runs the stages' step of that name, and keeps the job's own figures up to date. */
void rs_job_begin(struct rs_whole_job *whole);
void rs_job_add(struct rs_whole_job *whole, const struct rs_rank *rank);
void rs_job_take_step(struct rs_whole_job *whole, size_t step_offset);
#define RS_JOB_TAKE_STEP(whole, step) rs_job_take_step(whole, offsetof(struct rs_stage, step))
char *rs_job_summary(struct rs_whole_job *whole); /* to be freed */
void rs_job_release(struct rs_whole_job *whole);

#endif

/* Each rank's waiting and the job's, with how far they can be trusted. */
#ifndef RS_OUTPUT_STAGES_ANALYSIS_WAIT_TOTALS_H
#define RS_OUTPUT_STAGES_ANALYSIS_WAIT_TOTALS_H

#include "output/stages/analysis/split.h"

enum rs_wait_doubt {
    RS_WAIT_PARTIAL = 1,   /* a lower bound */
    RS_WAIT_OVERRATED = 2, /* much of it may be transfer */
    RS_WAIT_DISTURBED = 4, /* the rank was often without a CPU */
};

/* The text of ranks.wait_quality. */
rs_text rs_wait_quality(double wait_time, unsigned doubts);

struct rs_wait_totals {
    struct rs_list *ranks; /* this node's */
    struct rs_totals *most_work, *of_job, *missed_by_function;
    rs_text remarks[3]; /* on the root, one for each doubt; may be empty */
};

/* One for each of a stage's steps. `settle` follows the last row, and sets the ranks' wait_time. */
void rs_wait_totals_begin(struct rs_wait_totals *totals, struct rs_job *job);
void rs_wait_totals_add_rank(struct rs_wait_totals *totals, const struct rs_job *job,
                             const struct rs_rank *rank);
void rs_wait_totals_add_row(struct rs_wait_totals *totals, const struct rs_sampled_row *row,
                            const struct rs_split *split);
void rs_wait_totals_settle(struct rs_wait_totals *totals, struct rs_job *job);
void rs_wait_totals_end(struct rs_wait_totals *totals, struct rs_job *job);
void rs_wait_totals_print(const struct rs_wait_totals *totals, const struct rs_job *job, FILE *out);

/* From `shared` on: the work of the job's busiest rank. */
double rs_most_work(const struct rs_wait_totals *totals);

/* After `settle`. */
unsigned rs_wait_totals_doubts(const struct rs_wait_totals *totals, size_t position);

#endif

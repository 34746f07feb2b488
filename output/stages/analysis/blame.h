/* Whose fault a row's waiting is. Where the evidence does not tell, nobody is named. */
#ifndef RS_OUTPUT_STAGES_ANALYSIS_BLAME_H
#define RS_OUTPUT_STAGES_ANALYSIS_BLAME_H

#include "output/stages/analysis/split.h"

struct rs_judged_row {
    const struct rs_sampled_row *row;
    const struct rs_kept_sample *samples;
    const struct rs_wait_verdict *verdicts;
    const struct rs_split *split;
};

/* A part of a row's waiting. */
struct rs_charge {
    struct rs_culprit culprit;
    int32_t rival; /* as in struct rs_wait_verdict */
    double seconds;
};

/* Totals of charges by the culprit's rank, for this node. */
struct rs_totals *rs_charges_begin(struct rs_job *job);

struct rs_blame {
    struct rs_job *job;
    /* Of the row that was given to rs_blame_find last. */
    struct rs_list *charges;
    struct rs_totals *votes; /* their totals */
};

void rs_blame_begin(struct rs_blame *blame, struct rs_job *job);

/* In `shared`: asks for the work of the row's suspects. */
void rs_blame_ask(struct rs_blame *blame, struct rs_judged_row judged);

struct rs_blamed {
    struct rs_culprit late;
    bool relayed; /* it has no extra work that explains the wait */
};

/* In `answered`. */
struct rs_blamed rs_blame_find(struct rs_blame *blame, struct rs_judged_row judged);

#endif

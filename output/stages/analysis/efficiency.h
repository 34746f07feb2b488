/* The POP efficiencies of the job and of each region. */
#ifndef RS_OUTPUT_STAGES_ANALYSIS_EFFICIENCY_H
#define RS_OUTPUT_STAGES_ANALYSIS_EFFICIENCY_H

#include "output/stages/stage.h"

struct rs_efficiency {
    struct rs_index regions; /* by path; the first is the job */
};

void rs_efficiency_begin(struct rs_efficiency *efficiency);
void rs_efficiency_add(struct rs_efficiency *efficiency, const struct rs_rank *rank);

/* The table and the root attributes. */
void rs_efficiency_write(struct rs_efficiency *efficiency, struct rs_job *job);

void rs_efficiency_print(const struct rs_efficiency *efficiency, const struct rs_job *job,
                         FILE *out);
void rs_efficiency_free(struct rs_efficiency *efficiency);

#endif

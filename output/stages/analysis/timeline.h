/* The timeline table: each rank's MPI time, bytes and memory in bins of equal width. */
#ifndef RS_OUTPUT_STAGES_ANALYSIS_TIMELINE_H
#define RS_OUTPUT_STAGES_ANALYSIS_TIMELINE_H

#include "output/stages/stage.h"

struct rs_table *rs_timeline_table(struct rs_job *job);
void rs_timeline_add(struct rs_table *table, const struct rs_job *job, const struct rs_rank *rank);

#endif

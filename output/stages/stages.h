/* Every stage. merge.c gives their order. */
#ifndef RS_OUTPUT_STAGES_STAGES_H
#define RS_OUTPUT_STAGES_STAGES_H

#include "output/stages/stage.h"

extern const struct rs_stage rs_run_stage, rs_ranks_stage, rs_calls_stage, rs_functions_stage,
    rs_regions_stage, rs_pairs_stage, rs_sizes_stage, rs_communicators_stage, rs_notes_stage;

/* Each has a folder of its own. */
extern const struct rs_stage rs_placement_stage, rs_counters_stage, rs_progress_stage,
    rs_trace_stage, rs_analysis_stage;

#endif

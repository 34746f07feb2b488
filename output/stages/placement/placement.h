/* What the placement stage tells later stages. */
#ifndef RS_OUTPUT_STAGES_PLACEMENT_PLACEMENT_H
#define RS_OUTPUT_STAGES_PLACEMENT_PLACEMENT_H

#include "output/stages/stage.h"

/* The core of a thread of the current rank; -1 if it moved, or is unknown. */
int32_t rs_placement_core(const struct rs_job *job, uint16_t thread);

#endif

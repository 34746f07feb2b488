/* The findings about placement. docs/placement.md states their conditions. */
#ifndef RS_OUTPUT_STAGES_PLACEMENT_RULES_H
#define RS_OUTPUT_STAGES_PLACEMENT_RULES_H

#include "output/stages/placement/claims.h"

/* The claims must be settled. `launcher` is the record's fact of that name, or empty. */
void rs_placement_judge(struct rs_job *job, const struct rs_claims *claims,
                        const struct rs_nodes *nodes, rs_text launcher);

#endif

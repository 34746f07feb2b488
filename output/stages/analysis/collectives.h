/* Compares the members' durations of each sampled collective. The last to arrive waits for nobody,
 * so the shortest duration bounds the transfer. */
#ifndef RS_OUTPUT_STAGES_ANALYSIS_COLLECTIVES_H
#define RS_OUTPUT_STAGES_ANALYSIS_COLLECTIVES_H

#include "output/read/rank.h"
#include "output/stages/analysis/wait_sample.h"

struct rs_collectives {
    struct rs_index calls; /* by the sample's key */
};

void rs_collectives_begin(struct rs_collectives *collectives);

/* Of a row's samples, about how many the table can follow for communicators of this size. */
double rs_collectives_allowance(int32_t members, int32_t world_size);

/* Notes one member's part in a call. */
void rs_collectives_add(struct rs_collectives *collectives, const struct rs_rank *rank,
                        uint32_t position, const struct rs_call *call,
                        const struct rs_wait_sample *sample);

/* Once all ranks are added. */
struct rs_verdict rs_collectives_judge(const struct rs_collectives *collectives,
                                       const struct rs_kept_sample *sample);

void rs_collectives_free(struct rs_collectives *collectives);

#endif

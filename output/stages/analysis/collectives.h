/* Compares the members' durations of each sampled collective. The last to arrive waits for nobody,
 * so the shortest duration bounds the transfer. */
#ifndef RS_OUTPUT_STAGES_ANALYSIS_COLLECTIVES_H
#define RS_OUTPUT_STAGES_ANALYSIS_COLLECTIVES_H

#include "output/stages/analysis/wait_sample.h"
#include "output/stages/stage.h"

struct rs_totals *rs_collectives_begin(struct rs_job *job);

/* Of a row's samples, about how many the table can follow for communicators of this size. */
double rs_collectives_allowance(int32_t members, int32_t world_size);

/* A sample's outside_kiloticks in seconds. */
float rs_time_away(const struct rs_rank *rank, const struct rs_wait_sample *sample);

/* Notes one member's part in a call. */
void rs_collectives_add(struct rs_totals *collectives, const struct rs_rank *rank,
                        const struct rs_call *call, const struct rs_wait_sample *sample);

/* From `shared` on, for a sample of the rank at that position. */
struct rs_wait_verdict rs_collectives_judge(const struct rs_totals *collectives,
                                            const struct rs_job *job, uint32_t position,
                                            const struct rs_kept_sample *sample);

#endif

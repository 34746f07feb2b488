/* Waiting against transfer: the waits table, ranks.wait_time, and what the findings need of them.
 */
#ifndef RS_OUTPUT_STAGES_ANALYSIS_WAITS_H
#define RS_OUTPUT_STAGES_ANALYSIS_WAITS_H

#include "output/stages/analysis/stalls.h"
#include "output/stages/analysis/wait_samples.h"
#include "output/stages/analysis/work.h"

struct rs_waits {
    /* Set by rs_waits_estimate. */
    double *caused; /* by position: the seconds of stalls that this rank caused */
    struct rs_stalls stalls;

    bool without_mpi; /* the calls are those of GASP, which keeps no samples */
    struct rs_wait_samples samples;
    struct rs_collectives collectives;
    struct rs_messages messages;
};

void rs_waits_begin(struct rs_waits *waits, struct rs_job *job);
void rs_waits_add(struct rs_waits *waits, const struct rs_job *job, const struct rs_rank *rank,
                  int32_t leading_thread);
void rs_waits_estimate(struct rs_waits *waits, struct rs_job *job, const struct rs_work *work);
void rs_waits_free(struct rs_waits *waits);

#endif

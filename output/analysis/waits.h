/* Waiting against transfer: the waits table, ranks.wait_time, and what the findings need of them.
 */
#ifndef RS_OUTPUT_ANALYSIS_WAITS_H
#define RS_OUTPUT_ANALYSIS_WAITS_H

#include "output/analysis/samples.h"
#include "output/analysis/work.h"

/* Waits at one site that are long beside their transfers, and so are not the network's jitter. */
struct rs_stall_site {
    rs_text site, function;
    uint32_t collective;
};

/* Where the late ranks at a stall site came from. */
struct rs_stall_origin {
    uint32_t stall; /* a number in stalls */
    rs_text region, site;
};

struct rs_waits {
    /* Set by rs_waits_estimate. All are seconds, summed over the ranks' leading threads. */
    double *caused;          /* by position: the stalls that this rank caused */
    struct rs_index stalls;  /* struct rs_stall_site to double */
    struct rs_index origins; /* struct rs_stall_origin to double */

    struct rs_samples samples;
    struct rs_collectives collectives;
    struct rs_messages messages;
};

void rs_waits_begin(struct rs_waits *waits, struct rs_job *job);
void rs_waits_add(struct rs_waits *waits, const struct rs_job *job, const struct rs_rank *rank,
                  int32_t leading_thread);
void rs_waits_estimate(struct rs_waits *waits, struct rs_job *job, const struct rs_work *work);

/* The mean rank's seconds in stalls. */
double rs_waits_stalled(const struct rs_waits *waits, const struct rs_job *job);

void rs_waits_free(struct rs_waits *waits);

#endif

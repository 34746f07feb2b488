/* What the findings need of the waits stage. Stalls are waits that are long beside their transfers,
 * and so are not the network's jitter. They are summed over the ranks' leading threads. */
#ifndef RS_OUTPUT_STAGES_ANALYSIS_WAITS_H
#define RS_OUTPUT_STAGES_ANALYSIS_WAITS_H

#include "output/stages/analysis/wait_totals.h"
#include "output/stages/stage.h"

struct rs_stall {
    rs_text site, function;
    rs_text late_region, late_site; /* where the late ranks came from; may be empty */
    enum rs_wait_kind kind;
    double seconds;
    double work; /* of the busiest rank that waits there */
};

/* In `answered`: the flags of enum rs_wait_doubt for a rank's wait_time. */
unsigned rs_wait_doubts(const struct rs_job *job, size_t position);

/* The rest is for `judge`. */

/* The mean rank's seconds in stalls. */
double rs_mean_stalled(const struct rs_job *job);

/* By position: the seconds of stalls that each rank caused. */
const double *rs_stalls_caused(const struct rs_job *job);

/* The same for the waiting in polls, which are never stalls. */
const double *rs_polling_caused(const struct rs_job *job);

/* The site with the longest stalls, their sum and their main origin; zeroed if there is none. With
 * late_region, only sites at which that region made a rank late are looked at. Nor are those whose
 * ranks all have less than `work`. */
struct rs_stall rs_stalls_worst(const struct rs_job *job, const rs_text *late_region, double work);

#endif

/* Stalls are waits that are long beside their transfers, and so are not the network's jitter. They
 * are summed over the ranks' leading threads, by call site. */
#ifndef RS_OUTPUT_STAGES_ANALYSIS_STALLS_H
#define RS_OUTPUT_STAGES_ANALYSIS_STALLS_H

#include "base/command/index.h"
#include "output/stages/analysis/wait_sample.h"

struct rs_stall {
    rs_text site, function;
    enum rs_wait_kind kind;
    rs_text late_region, late_site; /* where the late ranks came from; may be empty */
    double seconds;
};

struct rs_stalls {
    double seconds;
    struct rs_index by_site, by_origin;
};

void rs_stalls_begin(struct rs_stalls *stalls);
void rs_stalls_add(struct rs_stalls *stalls, const struct rs_stall *stall);

/* The site with the longest stalls, their sum and their main origin; zeroed if there is none. With
 * late_region, only sites at which that region made a rank late are looked at. */
struct rs_stall rs_stalls_worst(const struct rs_stalls *stalls, const rs_text *late_region);

void rs_stalls_free(struct rs_stalls *stalls);

#endif

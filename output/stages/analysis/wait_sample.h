/* A sampled call, and what the estimates of waiting make of it. */
#ifndef RS_OUTPUT_STAGES_ANALYSIS_WAIT_SAMPLE_H
#define RS_OUTPUT_STAGES_ANALYSIS_WAIT_SAMPLE_H

#include "output/read/strings.h"

#include <stdbool.h>

/* A struct rs_wait_sample, cut to what is needed again once all ranks are known. */
struct rs_kept_sample {
    uint64_t key;
    float seconds, bytes;
    int32_t peer; /* a world rank or RS_PEER_* */
    bool collective;
};

enum { RS_NOBODY = -1 };

enum rs_wait_kind { RS_WAIT_COLLECTIVE, RS_WAIT_LATE_SENDER, RS_WAIT_LATE_RECEIVER, RS_WAIT_KINDS };

/* A rank that others waited for. */
struct rs_culprit {
    int32_t rank;   /* or RS_NOBODY */
    rs_text region; /* that it came from; may be empty */
    rs_text site;   /* of its own call; may be empty */
};

struct rs_wait_verdict {
    enum rs_basis {
        RS_BASIS_NONE,    /* nothing to compare with: the rest is unset */
        RS_BASIS_PARTIAL, /* some members' durations are unknown */
        RS_BASIS_WHOLE,
    } basis;
    double transfer; /* at most the sample's seconds */
    struct rs_culprit late;
    int32_t busiest; /* who is likely to have caused waits that the sample missed */
};

/* A transfer takes time in proportion to its weight: its bytes, and as many more as could have been
 * moved during the latency. */
static inline double rs_transfer_weight(double bytes)
{
    return bytes + 4096;
}

#endif

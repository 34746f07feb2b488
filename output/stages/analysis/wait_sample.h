/* A sampled call, and what the estimates of waiting make of it. */
#ifndef RS_OUTPUT_STAGES_ANALYSIS_WAIT_SAMPLE_H
#define RS_OUTPUT_STAGES_ANALYSIS_WAIT_SAMPLE_H

#include "output/stages/stage.h"

#include <stdbool.h>

/* A struct rs_wait_sample, cut to what is needed again once all ranks are known. */
struct rs_kept_sample {
    union {
        uint64_t key;     /* of a collective */
        int32_t receiver; /* with RS_AWAITS_EITHER */
    };
    float seconds, bytes;
    union {
        float time_away; /* before a collective: outside MPI since the previous one */
        int32_t peer;    /* of a message: a world rank or RS_PEER_* */
    };
    uint8_t awaits; /* enum rs_awaits */
    bool collective, among_others;
    bool is_even; /* a blocking collective in whose whole transfer every member takes part */
};

enum { RS_NOBODY = -1 };

enum rs_wait_kind {
    RS_WAIT_COLLECTIVE,
    RS_WAIT_LATE_SENDER,
    RS_WAIT_LATE_RECEIVER,
    RS_WAIT_ONE_SIDED,
    RS_WAIT_KINDS,
};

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
    double doubtful; /* of the rest, what a slow transfer could have taken as well */
    double missed;   /* of the transfer, what may have been waiting after all */
    struct rs_culprit late;
    int32_t rival;   /* who may have been late instead, or RS_NOBODY */
    int32_t busiest; /* who is likely to have caused waits that the sample missed */
};

/* A transfer takes time in proportion to its weight: its bytes, and as many more as could have been
 * moved during the latency. */
static inline double rs_transfer_weight(double bytes)
{
    return bytes + 4096;
}

/* No transfer is believed to take longer, within a node or between nodes. */
static inline double rs_slowest_transfer(bool between_nodes, double bytes)
{
    return between_nodes ? 200e-6 + bytes / 100e6 : 20e-6 + bytes / 1e9;
}

/* `position` is in job->ranks, and `peer` is a world rank or RS_PEER_*. */
static inline bool rs_between_nodes(const struct rs_job *job, uint32_t position, int32_t peer)
{
    const struct rs_rank_brief *other = rs_job_rank(job, peer);
    return !other || other->host != job->ranks[position].host;
}

#endif

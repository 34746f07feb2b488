/* A thread's calls at one place, with names and seconds worked out. */
#ifndef RS_OUTPUT_READ_CALL_H
#define RS_OUTPUT_READ_CALL_H

#include "output/read/labels.h"
#include "output/read/view.h"
#include "output/symbols/location.h"

/* All call rows of a thread that have the same region, function and place. */
struct rs_call {
    int32_t rank, thread;
    rs_text region, function;
    struct rs_place place;
    enum rs_activity activity;
    enum rs_category category;
    unsigned traits;  /* enum rs_trait */
    unsigned quality; /* enum rs_quality */
    uint64_t count, empty_polls, bytes_sent, bytes_recv;
    double time, time_min, time_max, time_before;
    double time_before_loops; /* of time_before, what preceded the first poll of a loop */
    bool listens;             /* it is a listener's (listeners.h), and no collective */
};

#endif

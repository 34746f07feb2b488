/* Coz's progress points in the record (see base/formats/record.h). */
#ifndef RS_BASE_FORMATS_PROGRESS_H
#define RS_BASE_FORMATS_PROGRESS_H

#include "base/formats/record.h"

enum { RS_BLOCK_PROGRESS = RS_KINDS_OF('Z') };

enum rs_progress_kind { RS_PROGRESS_THROUGHPUT, RS_PROGRESS_LATENCY };

/* What coz.h calls coz_counter_t. The program adds to count itself, from any thread. */
struct rs_progress_counter {
    uint64_t count;
    uint64_t unused;
};

struct rs_progress_block {
    struct rs_block block;
    uint32_t kind; /* enum rs_progress_kind */
    uint32_t unused;
    uint64_t first_tick;                 /* of the first visit */
    struct rs_progress_counter begun;    /* of a latency point */
    struct rs_progress_counter finished; /* its ends, or a throughput point's visits */
    uint64_t busy_samples;               /* how many looks found something in flight */
    uint64_t in_flight_us;               /* the number in flight, integrated over microseconds */
    char name[];
};

#endif

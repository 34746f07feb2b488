/* The counters' blocks in the record (see base/formats/record.h). */
#ifndef RS_BASE_FORMATS_COUNTERS_H
#define RS_BASE_FORMATS_COUNTERS_H

#include "base/formats/record.h"

#include <stdbool.h>

enum {
    RS_BLOCK_EVENT = RS_KINDS_OF('C'),
    RS_BLOCK_COUNTS,
    RS_BLOCK_COUNTED_PLACES,
};

enum {
    RS_MAX_COUNTERS = 64,
    RS_MAX_EVENTS = 128,        /* derived and refused ones included */
    RS_SLICE_MILLISECONDS = 10, /* how long a set of multiplexed events counts at a time */
};

enum rs_scope { RS_SCOPE_THREAD, RS_SCOPE_PROCESS, RS_SCOPE_NODE, RS_SCOPES };

enum rs_event_kind {
    RS_EVENT_COUNTER,
    RS_EVENT_RATIO,
    RS_EVENT_REFUSED,
};

/* An event that was asked for, as "name\0description\0". The description of a refused event is the
 * reason. Of equal names, the last holds. */
struct rs_event_block {
    struct rs_block block;
    uint8_t kind;        /* enum rs_event_kind */
    uint8_t scope;       /* enum rs_scope */
    uint8_t multiplexed; /* it is counted for only a part of the time */
    uint8_t counter;     /* its place in the rows of counts; of a ratio, the numerator's */
    uint8_t denominator;
    uint8_t unused[3];
    char text[];
};

/* One counter over some stretches of a thread's time. */
struct rs_count {
    int64_t value;
    int64_t in_calls; /* the part of value inside MPI calls, with RANKSCOPE_EVENTS_IN_MPI */
    uint64_t ticks;   /* for how much of the time it was counting */
};

/* Software-defined events can hold any bits, and so can a damaged record. */
static inline int64_t rs_wrapping_difference(int64_t later, int64_t earlier)
{
    return (int64_t)((uint64_t)later - (uint64_t)earlier);
}

static inline struct rs_count rs_count_since(struct rs_count later, struct rs_count earlier)
{
    return (struct rs_count){rs_wrapping_difference(later.value, earlier.value),
                             rs_wrapping_difference(later.in_calls, earlier.in_calls),
                             later.ticks - earlier.ticks};
}

static inline void rs_count_add(struct rs_count *sum, struct rs_count more)
{
    sum->value = (int64_t)((uint64_t)sum->value + (uint64_t)more.value);
    sum->in_calls = (int64_t)((uint64_t)sum->in_calls + (uint64_t)more.in_calls);
    sum->ticks += more.ticks;
}

struct rs_count_pair {
    struct rs_count total, at_entry;
};

enum rs_counts_flag {
    /* Of a region: a reader adds the thread's totals, less at_entry. Of a thread: it has gone on
     * counting since it was last read. */
    RS_COUNTS_OPEN = 1,
    RS_COUNTS_IN_CALLS = 2, /* in_calls is measured */
};

/* A region's closed entries, and the thread's totals when it was last entered. The row of region 0
 * has the thread's totals as last read, and what they were when the run began.
 * Of rows for one thread and region, the last holds: adding events makes them wider. */
struct rs_counts_row {
    struct rs_block block;
    uint32_t region;
    uint16_t width;
    uint16_t flags; /* enum rs_counts_flag */
    uint64_t ticks, ticks_at_entry;
    struct rs_count_pair counts[];
};

/* What an event tells of the processor's use; base/counter_roles.h says which events can. */
enum rs_counter_role {
    RS_ROLE_INSTRUCTIONS,
    RS_ROLE_CYCLES,
    RS_ROLE_MISSES,
    RS_ROLE_FLOPS,
    RS_ROLE_TIME, /* nanoseconds on a CPU, which no counter gives */
    RS_ROLES,
    RS_COUNTED_ROLES = RS_ROLE_TIME,
};

enum { RS_NO_COUNTER = 0xff };

/* What all threads' samples at and near an address stand for, from the start of the run. */
struct rs_counted_place {
    struct rs_code code; /* zeroes until it is known, and for samples that had no room */
    uint64_t address;    /* the process's own business */
    int64_t counts[RS_ROLES];
};

/* filled tells how many. */
struct rs_places_block {
    struct rs_block block;
    uint8_t counters[RS_COUNTED_ROLES]; /* which was sampled for each role, or RS_NO_COUNTER */
    uint8_t unused[4];
    struct rs_counted_place places[];
};

#endif

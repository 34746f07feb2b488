/* The events of the current rank, and of the job: the table events. */
#ifndef RS_OUTPUT_STAGES_COUNTERS_EVENTS_H
#define RS_OUTPUT_STAGES_COUNTERS_EVENTS_H

#include "base/formats/counters.h"
#include "output/stages/stage.h"

struct rs_counter_event {
    rs_text name, rate_name; /* empty if the rank gives no figures for it */
    enum rs_scope scope;
    bool multiplexed;
};

struct rs_ratio_event {
    rs_text name;
    uint8_t numerator, denominator;
};

/* A row of the table. */
struct rs_job_event {
    rs_text event, kind, scope, formula, description;
    int32_t ranks;
    rs_text reason;
};

struct rs_events {
    struct rs_counter_event counters[RS_MAX_COUNTERS];
    struct rs_ratio_event ratios[RS_MAX_EVENTS];
    size_t ratio_count;

    struct rs_totals *all; /* of struct rs_job_event */
    int32_t rank;
    struct rs_index by_nodes; /* the host and name of each node event that has been counted */
};

void rs_events_begin(struct rs_events *events, struct rs_job *job);

/* Takes the next rank's events. `main_totals` (may be NULL) is its main thread's row. */
void rs_events_load(struct rs_events *events, const struct rs_rank *rank,
                    const struct rs_counts_row *main_totals);

void rs_events_write(const struct rs_events *events, struct rs_job *job);

#endif

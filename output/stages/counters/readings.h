/* How well each region and hot function used the processor: the table readings. */
#ifndef RS_OUTPUT_STAGES_COUNTERS_READINGS_H
#define RS_OUTPUT_STAGES_COUNTERS_READINGS_H

#include "output/stages/counters/totals.h"

struct rs_readings {
    struct rs_totals *totals;
    rs_text note;
    /* Of the current rank. */
    uint8_t counters[RS_COUNTED_ROLES]; /* or RS_NO_COUNTER */
    rs_text events[RS_COUNTED_ROLES];
    double miss_cycles;
};

void rs_readings_begin(struct rs_readings *readings, struct rs_job *job);

/* Takes the next rank's events, and its functions. */
void rs_readings_add_rank(struct rs_readings *readings, const struct rs_events *events,
                          const struct rs_rank *rank);

/* `counts` are by counter. `idle_time` is the region's time in OpenMP's runtime. */
void rs_readings_add_region(struct rs_readings *readings, const struct rs_region_stats *region,
                            const struct rs_fraction *counts, double idle_time);

void rs_readings_write(struct rs_readings *readings, struct rs_job *job);
void rs_readings_print(const struct rs_readings *readings, const struct rs_job *job, FILE *out);

#endif

/* Events summed over threads and ranks: the table counter_totals, and the summary's section. */
#ifndef RS_OUTPUT_STAGES_COUNTERS_TOTALS_H
#define RS_OUTPUT_STAGES_COUNTERS_TOTALS_H

#include "base/counter_estimate.h"
#include "output/stages/counters/events.h"

/* An event in one region. Totals add the two parts up apart, so a ratio's is a ratio of sums. */
struct rs_fraction {
    double numerator, denominator;         /* a plain count's denominator is NaN */
    double mpi_numerator, mpi_denominator; /* the parts inside MPI calls; NaN if not measured */
    enum rs_count_quality quality;
};

/* NaN if it is unavailable, or the denominator is zero. */
double rs_fraction_value(const struct rs_fraction *fraction);

rs_text rs_count_quality_text(enum rs_count_quality quality);

struct rs_counter_totals {
    struct rs_totals *sums;    /* by region and event */
    struct rs_totals *regions; /* the self time of those that have counts */
};

void rs_counter_totals_begin(struct rs_counter_totals *totals, struct rs_job *job);
void rs_counter_totals_add(struct rs_counter_totals *totals, int32_t rank, rs_text region,
                           rs_text event, const struct rs_fraction *fraction);
void rs_counter_totals_weigh(struct rs_counter_totals *totals,
                             const struct rs_region_stats *region);

void rs_counter_totals_write(const struct rs_counter_totals *totals, struct rs_job *job);
void rs_counter_totals_print(const struct rs_counter_totals *totals, const struct rs_events *events,
                             FILE *out);

#endif

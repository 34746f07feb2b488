/* A rule makes one family of findings. docs/findings.md states each one's conditions. */
#ifndef RS_OUTPUT_FINDINGS_RULE_H
#define RS_OUTPUT_FINDINGS_RULE_H

#include "output/findings/findings.h"
#include "output/stages/analysis/waits.h"

/* What the rules judge, in the order of stage.c. */
struct rs_case {
    struct rs_job *job;
    const struct rs_findings *findings; /* so far */
    const struct rs_work *work;
    const struct rs_waits *waits;
    /* Of the mean rank's time in MPI, the seconds for which a cause has been found. A rule adds
     * what it accounts for, so that later ones do not report the same time again. */
    double explained;
};

struct rs_rule {
    size_t state_size; /* of the zeroed memory that the callbacks get; any but judge may be NULL */
    void (*rank)(void *state, const struct rs_job *job, const struct rs_rank *rank,
                 int32_t leading_thread);
    void (*judge)(void *state, struct rs_case *run);
    void (*release)(void *state);
};

extern const struct rs_rule rs_hang_rule, rs_file_rule, rs_imbalance_rule, rs_polling_rule,
    rs_small_messages_rule, rs_rank_order_rule, rs_waiting_rule;

/* Whether a loss is at least `share` of a run of several ranks, and too long to be chance. */
bool rs_worth_reporting(const struct rs_job *job, double seconds, double share);

/* The mean rank's seconds in stalls. */
double rs_mean_stalled(const struct rs_case *run);

/* The ranks whose value, by position, is at least half of the largest. */
struct rs_ranges rs_foremost_ranks(const struct rs_job *job, const double *values);

/* Calls summed over ranks, by function and site. Start from a zeroed one. */
struct rs_site_sums {
    struct rs_index sites;
};

struct rs_site_sum {
    rs_text function, site, region;
    unsigned traits;
    double seconds, calls, bytes;
};

/* Adds a call row, of whose time `seconds` count. */
void rs_site_sums_add(struct rs_site_sums *sums, const struct rs_call *call, double seconds);

/* The one with most seconds; zeroed if there is none. */
struct rs_site_sum rs_site_sums_top(const struct rs_site_sums *sums);

/* A value for each rank, by position. Start from a zeroed one. */
struct rs_rank_values {
    double *values;
    size_t capacity;
};

/* Sets the latest rank's. */
void rs_rank_values_set(struct rs_rank_values *values, const struct rs_job *job, double value);
double rs_rank_values_mean(const struct rs_rank_values *values, const struct rs_job *job);
double rs_largest(const double *values, size_t count);

#endif

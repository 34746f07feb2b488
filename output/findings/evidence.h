/* What several rules keep of the calls that they suspect: sums by site, and each rank's seconds. */
#ifndef RS_OUTPUT_FINDINGS_EVIDENCE_H
#define RS_OUTPUT_FINDINGS_EVIDENCE_H

#include "output/findings/findings.h"
#include "output/stages/analysis/waits.h"
#include "output/stages/analysis/work.h"

struct rs_evidence {
    struct rs_totals *sites;
    struct rs_list *seconds; /* the rule adds a double for every rank */
};

struct rs_site_sum {
    rs_text function, site, region;
    unsigned traits;
    double seconds, calls, bytes, empty_polls;
};

/* A `begin` for a rule whose state starts with its evidence. */
void rs_evidence_begin(void *evidence, struct rs_job *job);

/* Adds a call row, of whose time `seconds` count. */
void rs_evidence_add(struct rs_evidence *evidence, const struct rs_call *call, double seconds);

/* The site with most seconds, and the sums over all sites; zeroed if there is none. */
struct rs_site_sum rs_evidence_top(const struct rs_evidence *evidence);
struct rs_site_sum rs_evidence_sum(const struct rs_evidence *evidence);

/* A finding of that site, and of the foremost ranks. */
struct rs_finding rs_evidence_finding(const struct rs_evidence *evidence, const struct rs_job *job,
                                      const char *kind, double seconds);

/* Each takes a value for every position. The foremost have at least half of the largest. */
double rs_mean(const struct rs_job *job, const double *values);
double rs_largest(const struct rs_job *job, const double *values);
struct rs_ranges rs_foremost_ranks(const struct rs_job *job, const double *values);

#endif

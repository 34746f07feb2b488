#include "output/findings/evidence.h"

#include <math.h>

static const struct rs_field fields[] = {
    RS_TEXT_FIELD(struct rs_site_sum, function, KEY), RS_TEXT_FIELD(struct rs_site_sum, site, KEY),
    RS_TEXT_FIELD(struct rs_site_sum, region, KEY),   RS_FIELD(struct rs_site_sum, seconds, SUM),
    RS_FIELD(struct rs_site_sum, calls, SUM),         RS_FIELD(struct rs_site_sum, bytes, SUM),
    RS_FIELD(struct rs_site_sum, empty_polls, SUM),
};

void rs_evidence_begin(void *evidence, struct rs_job *job)
{
    struct rs_totals *sites = RS_JOB_TOTALS(job, struct rs_site_sum, fields, RS_FOR_END);
    *(struct rs_evidence *)evidence =
        (struct rs_evidence){sites, RS_JOB_LIST(job, double, RS_FOR_END)};
}

void rs_evidence_add(struct rs_evidence *evidence, const struct rs_call *call, double seconds)
{
    rs_totals_add(evidence->sites, call->rank,
                  &(struct rs_site_sum){call->function, call->place.site, call->region,
                                        call->traits, seconds, (double)call->count,
                                        fmax((double)call->bytes_sent, (double)call->bytes_recv),
                                        (double)call->empty_polls});
}

struct rs_site_sum rs_evidence_top(const struct rs_evidence *evidence)
{
    const struct rs_site_sum *top = evidence->sites->items;
    RS_EACH (evidence->sites, struct rs_site_sum, site)
        top = site->seconds > top->seconds ? site : top;
    return *top;
}

struct rs_site_sum rs_evidence_sum(const struct rs_evidence *evidence)
{
    struct rs_site_sum sum = {0};
    RS_EACH (evidence->sites, struct rs_site_sum, site) {
        sum.seconds += site->seconds;
        sum.calls += site->calls;
        sum.bytes += site->bytes;
        sum.empty_polls += site->empty_polls;
    }
    return sum;
}

struct rs_finding rs_evidence_finding(const struct rs_evidence *evidence, const struct rs_job *job,
                                      const char *kind, double seconds)
{
    struct rs_site_sum top = rs_evidence_top(evidence);
    return (struct rs_finding){.kind = kind,
                               .ranks = rs_foremost_ranks(job, evidence->seconds->items),
                               .seconds = seconds,
                               .region = top.region,
                               .site = top.site};
}

double rs_mean(const struct rs_job *job, const double *values)
{
    double sum = 0;
    for (size_t i = 0; i < job->rank_count; i++)
        sum += values[i];
    return sum / (double)job->rank_count;
}

double rs_largest(const struct rs_job *job, const double *values)
{
    double largest = 0;
    for (size_t i = 0; i < job->rank_count; i++)
        largest = fmax(largest, values[i]);
    return largest;
}

struct rs_ranges rs_foremost_ranks(const struct rs_job *job, const double *values)
{
    double largest = rs_largest(job, values);
    struct rs_ranges ranks = {0};
    for (size_t i = 0; i < job->rank_count; i++) {
        if (values[i] > 0 && values[i] >= largest / 2)
            rs_ranges_add(&ranks, job->ranks[i].rank, job->ranks[i].rank);
    }
    return ranks;
}

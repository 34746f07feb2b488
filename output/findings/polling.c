/* busy_polling: much of the run goes into polls that find nothing. */
#include "base/command/print.h"
#include "output/findings/evidence.h"
#include "output/stages/roles/roles.h"

#include <math.h>

static const double least_share = 0.10;

enum { FEWEST_POLLS = 1000 }; /* at one site of one rank */

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    (void)job;
    struct rs_evidence *polling = state;
    double seconds = 0;
    for (size_t i = 0; i < rank->call_count; i++) {
        const struct rs_call *call = &rank->calls[i];
        if (call->thread != rank->leading_thread || call->empty_polls < FEWEST_POLLS ||
            call->empty_polls < call->count / 2)
            continue;
        double empty = call->time * fmin(1, (double)call->empty_polls / (double)call->count) +
                       rs_spinning_time(call);
        seconds += empty;
        rs_evidence_add(polling, call, empty);
    }
    rs_list_add(polling->seconds, rank->rank, &seconds);
}

static const char *name_awaited(const struct rs_job *job, double seconds)
{
    const double *caused = rs_polling_caused(job);
    if (rs_mean(job, caused) < seconds / 4)
        return "";
    struct rs_ranges ranks = rs_foremost_ranks(job, caused);
    rs_text text = rs_intern_format(" They wait for %s.", rs_finding_name_ranks(&ranks));
    rs_ranges_free(&ranks);
    return rs_string(text);
}

static void judge(void *state, struct rs_job *job)
{
    const struct rs_evidence *polling = state;
    /* A manager is there to wait, in whatever way. */
    const struct rs_roles *roles = rs_roles(job);
    for (size_t i = 0; i < job->rank_count; i++)
        if (roles->items[roles->of[i]].serves)
            ((double *)polling->seconds->items)[i] = 0;
    double mean = rs_mean(job, polling->seconds->items);
    if (!rs_worth_reporting(job, mean, least_share))
        return;
    /* Polling for a rank that is known to be late costs nothing more, unless blocking calls already
     * account for that rank's lateness. */
    double for_late_ranks = fmin(mean, fmax(0, job->explained - rs_mean_stalled(job)));
    job->explained += mean - for_late_ranks;
    if (rs_findings(job)->count && !rs_is_substantial(job, mean - for_late_ranks, least_share / 2))
        return;

    struct rs_site_sum top = rs_evidence_top(polling);
    struct rs_finding finding =
        rs_evidence_finding(polling, job, "busy_polling", mean - for_late_ranks);
    finding.evidence = rs_intern_format(
        "Busy polling: %s polls found nothing and took up to %s on %s, mostly in %s at %s.%s",
        rs_show_count(rs_evidence_sum(polling).empty_polls).text,
        rs_show_seconds(rs_largest(job, polling->seconds->items)).text,
        rs_finding_name_ranks(&finding.ranks), rs_string(top.function),
        rs_work_name_site(job, top.site), name_awaited(job, mean));
    finding.advice = rs_intern(
        for_late_ranks > mean / 2
            ? "Try fixing the late ranks first: these polls mostly wait for them."
            : "Try polling less often, with more work between polls. If the loop has nothing else "
              "to do, have the other end come earlier.");
    rs_finding_add(job, &finding);
}

const struct rs_stage rs_polling_stage = {sizeof(struct rs_evidence), .begin = rs_evidence_begin,
                                          .rank = add_rank, .judge = judge};

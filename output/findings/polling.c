/* busy_polling: much of the run goes into polls that find nothing. */
#include "base/command/print.h"
#include "output/findings/rule.h"

#include <math.h>
#include <stdlib.h>

static const double least_share = 0.10;

enum { FEWEST_POLLS = 1000 }; /* at one site of one rank */

struct polling {
    struct rs_site_sums sites;
    struct rs_rank_values seconds;
    double empty_polls;
};

static void add_rank(void *state, const struct rs_job *job, const struct rs_rank *rank,
                     int32_t thread)
{
    struct polling *polling = state;
    double seconds = 0;
    for (size_t i = 0; i < rank->call_count; i++) {
        const struct rs_call *call = &rank->calls[i];
        if (call->thread != thread || call->empty_polls < FEWEST_POLLS ||
            call->empty_polls < call->count / 2)
            continue;
        double empty = call->time * fmin(1, (double)call->empty_polls / (double)call->count) +
                       rs_spinning_time(call);
        seconds += empty;
        polling->empty_polls += (double)call->empty_polls;
        rs_site_sums_add(&polling->sites, call, empty);
    }
    rs_rank_values_set(&polling->seconds, job, seconds);
}

static void judge(void *state, struct rs_case *run)
{
    const struct polling *polling = state;
    double mean = rs_rank_values_mean(&polling->seconds, run->job);
    if (!rs_worth_reporting(run->job, mean, least_share))
        return;
    /* Polling for a rank that is known to be late costs nothing more, unless blocking calls already
     * account for that rank's lateness. */
    double for_late_ranks = fmin(mean, fmax(0, run->explained - rs_mean_stalled(run)));
    run->explained += mean - for_late_ranks;

    struct rs_site_sum top = rs_site_sums_top(&polling->sites);
    struct rs_finding finding = {.kind = "busy_polling",
                                 .ranks = rs_foremost_ranks(run->job, polling->seconds.values),
                                 .seconds = mean - for_late_ranks,
                                 .region = top.region,
                                 .site = top.site};
    finding.evidence = rs_intern_format(
        "Busy polling: %s polls found nothing and took up to %s on %s, mostly in %s at %s.",
        rs_show_count(polling->empty_polls).text,
        rs_show_seconds(rs_largest(polling->seconds.values, run->job->rank_count)).text,
        rs_finding_name_ranks(&finding.ranks), rs_string(top.function),
        rs_work_name_site(run->work, top.site));
    finding.advice = rs_intern(
        for_late_ranks > mean / 2
            ? "Try fixing the late ranks first: these polls mostly wait for them. A blocking call "
              "(MPI_Wait, MPI_Probe) would do the same, and show whom it waits for."
            : "Try polling less often, with more work between polls. If the loop has nothing else "
              "to do, a blocking call (MPI_Wait, MPI_Probe) will show whom it waits for.");
    rs_finding_add(run->job, &finding);
}

static void release(void *state)
{
    struct polling *polling = state;
    rs_index_free(&polling->sites.sites);
    free(polling->seconds.values);
}

const struct rs_rule rs_polling_rule = {sizeof(struct polling), add_rank, judge, release};

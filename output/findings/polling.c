/* busy_polling: much of the run goes into polls that find nothing, or into sleep between them. */
#include "base/command/print.h"
#include "output/findings/evidence.h"
#include "output/stages/roles/roles.h"

#include <math.h>

static const double least_share = 0.10;

/* At one site of one rank. */
enum { FEWEST_POLLS = 1000, FEWEST_SLEEPS = 20, MOST_SLEEPS_A_MESSAGE = 10 };

struct state {
    struct rs_evidence polling;
    struct rs_totals *pauses;
};

/* The evidence's seconds between polls. */
struct pauses {
    double spinning, asleep; /* of the job */
    double least_spinning;   /* of a rank */
};

static void begin(void *state, struct rs_job *job)
{
    static const struct rs_field fields[] = {RS_FIELD(struct pauses, spinning, SUM),
                                             RS_FIELD(struct pauses, asleep, SUM),
                                             RS_FIELD(struct pauses, least_spinning, LEAST)};
    rs_evidence_begin(state, job);
    ((struct state *)state)->pauses = RS_JOB_TOTALS(job, struct pauses, fields, RS_FOR_END);
}

/* A loop that sleeps many times for each message is frugal, and waits for a late rank. */
static double oversleeping(const struct rs_job *job, const struct rs_rank *rank,
                           const struct rs_call *call)
{
    double empty = (double)call->empty_polls, found = (double)call->count - empty;
    return empty >= FEWEST_SLEEPS && empty < MOST_SLEEPS_A_MESSAGE * found
               ? rs_polling_pause(job, rank, call) - rs_spinning_time(call)
               : 0;
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    struct state *state = memory;
    struct pauses pauses = {0};
    double seconds = 0;
    for (const struct rs_call *call = rank->calls; call < rank->calls + rank->call_count; call++) {
        if (call->thread != rank->leading_thread)
            continue;
        double asleep = oversleeping(job, rank, call), spinning = rs_spinning_time(call);
        if (!asleep && (call->empty_polls < FEWEST_POLLS || call->empty_polls < call->count / 2))
            continue;
        double empty = call->time * fmin(1, (double)call->empty_polls / (double)call->count) +
                       spinning + asleep;
        pauses.least_spinning = pauses.spinning += spinning;
        pauses.asleep += asleep;
        seconds += empty;
        rs_evidence_add(&state->polling, call, empty);
    }
    rs_list_add(state->polling.seconds, rank->rank, &seconds);
    rs_totals_add(state->pauses, rank->rank, &pauses);
}

static const char *name_awaited(const struct rs_job *job, double seconds)
{
    const double *caused = rs_polling_caused(job);
    if (rs_mean(job, caused) < seconds / 4)
        return "";
    struct rs_ranges ranks = rs_foremost_ranks(job, caused);
    rs_text text = ranks.members < job->rank_count
                       ? rs_intern_format(" They wait for %s.", rs_finding_name_ranks(&ranks))
                       : 0;
    rs_ranges_free(&ranks);
    return rs_string(text);
}

static void report(const struct state *state, struct rs_job *job, double mean,
                   double for_late_ranks)
{
    const struct rs_evidence *polling = &state->polling;
    const struct pauses *pauses = state->pauses->items;
    struct rs_site_sum top = rs_evidence_top(polling), all = rs_evidence_sum(polling);
    struct rs_finding finding =
        rs_evidence_finding(polling, job, "busy_polling", mean - for_late_ranks);
    double ranks = (double)job->rank_count;
    double between = (pauses->asleep + pauses->spinning) / ranks - pauses->least_spinning;
    bool sleeps = pauses->asleep / ranks > mean / 2;
    finding.evidence = rs_intern_format(
        "%s: %s polls found nothing and%s took up to %s on %s, mostly in %s at %s.%s",
        sleeps ? "Sleeping between polls" : "Busy polling", rs_show_count(all.empty_polls).text,
        between > mean / 10 ? ", with the time between them," : "",
        rs_show_seconds(rs_largest(job, polling->seconds->items)).text,
        rs_finding_name_ranks(&finding.ranks), rs_string(top.function),
        rs_work_name_site(job, top.site), name_awaited(job, mean));
    if (finding.seconds < 0.9 * rs_largest(job, polling->seconds->items))
        finding.evidence = rs_intern_format(
            "%s The average rank loses %s%s.", rs_string(finding.evidence),
            rs_show_seconds(finding.seconds).text,
            for_late_ranks > mean / 10 ? ", beyond what another finding explains" : "");
    if (for_late_ranks > mean / 2)
        finding.advice =
            rs_intern("Try fixing the late ranks first: these polls mostly wait for them.");
    else if (sleeps)
        finding.advice = rs_intern("Try blocking calls or shorter sleeps, or fewer and larger "
                                   "messages or tasks: each has to wait for a sleep to end.");
    else
        finding.advice = rs_intern(
            "Try polling less often if the loop also works. If it only waits, that saves nothing: "
            "have the other end come earlier, or pass fewer and larger messages.");
    rs_finding_add(job, &finding);
}

static void judge(void *memory, struct rs_job *job)
{
    const struct state *state = memory;
    /* A manager is there to wait, in whatever way. And where every rank has such tight loops, they
     * may be the work itself, in tiny pieces. */
    const struct rs_roles *roles = rs_roles(job);
    double *seconds = state->polling.seconds->items;
    double common = ((const struct pauses *)state->pauses->items)->least_spinning;
    for (size_t i = 0; i < job->rank_count; i++)
        seconds[i] = roles->items[roles->of[i]].serves ? 0 : seconds[i] - common;
    double mean = rs_mean(job, seconds);
    if (!rs_worth_reporting(job, mean, least_share))
        return;
    /* Polling for a rank that is known to be late costs nothing more, unless blocking calls already
     * account for that rank's lateness. */
    double for_late_ranks = fmin(mean, fmax(0, job->explained - rs_mean_stalled(job)));
    job->explained += mean - for_late_ranks;
    if (!rs_findings(job)->count || rs_is_substantial(job, mean - for_late_ranks, least_share / 2))
        report(state, job, mean, for_late_ranks);
}

const struct rs_stage rs_polling_stage = {sizeof(struct state), .begin = begin, .rank = add_rank,
                                          .judge = judge};

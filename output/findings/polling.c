/* busy_polling: much of the run goes into polls that find nothing. */
#include "base/command/print.h"
#include "output/findings/evidence.h"
#include "output/stages/roles/roles.h"

#include <math.h>

static const double least_share = 0.10;

enum { FEWEST_POLLS = 1000 /* at one site of one rank */, MOST_SLEEPS = 10 };

struct state {
    struct rs_evidence polling;
    struct rs_totals *pauses;
};

/* Of the job's seconds in the evidence, those between polls. */
struct pauses {
    double spinning, asleep;
};

static void begin(void *state, struct rs_job *job)
{
    static const struct rs_field fields[] = {RS_FIELD(struct pauses, spinning, SUM),
                                             RS_FIELD(struct pauses, asleep, SUM)};
    rs_evidence_begin(state, job);
    ((struct state *)state)->pauses = RS_JOB_TOTALS(job, struct pauses, fields, RS_FOR_END);
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    struct state *state = memory;
    struct rs_evidence *polling = &state->polling;
    struct pauses pauses = {0};
    double seconds = 0;
    for (size_t i = 0; i < rank->call_count; i++) {
        const struct rs_call *call = &rank->calls[i];
        if (call->thread != rank->leading_thread || call->empty_polls < FEWEST_POLLS ||
            call->empty_polls < call->count / 2)
            continue;
        /* A loop that sleeps many times for each message is frugal, and waits for a late rank. */
        bool is_held_up = call->empty_polls < MOST_SLEEPS * (call->count - call->empty_polls);
        double pause = is_held_up ? rs_polling_pause(job, rank, call) : rs_spinning_time(call);
        double empty =
            call->time * fmin(1, (double)call->empty_polls / (double)call->count) + pause;
        *(rs_spinning_time(call) > 0 ? &pauses.spinning : &pauses.asleep) += pause;
        seconds += empty;
        rs_evidence_add(polling, call, empty);
    }
    rs_list_add(polling->seconds, rank->rank, &seconds);
    rs_totals_add(state->pauses, rank->rank, &pauses);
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

/* A loop that only polls, until something comes, waits. It would wait as long with fewer polls. */
static rs_text advise(const struct pauses *pauses, struct rs_site_sum all)
{
    double found = all.calls - all.empty_polls;
    if (pauses->asleep > all.seconds / 2)
        return rs_intern_format(
            "Try fewer and larger messages or tasks, or blocking calls: each of "
            "the %s that came had to wait for a sleep to end.",
            rs_show_count(found).text);
    if (found > 0 && pauses->spinning > 0)
        return rs_intern_format("Try having the other end come earlier, or fewer and larger "
                                "messages: the loops do little but wait, %s times. Polling less "
                                "often would not shorten that.",
                                rs_show_count(found).text);
    return rs_intern(
        "Try polling less often, with more work between polls. If the loop has nothing "
        "else to do, have the other end come earlier.");
}

static void judge(void *memory, struct rs_job *job)
{
    const struct state *state = memory;
    const struct rs_evidence *polling = &state->polling;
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

    const struct pauses *pauses = state->pauses->items;
    struct rs_site_sum top = rs_evidence_top(polling), all = rs_evidence_sum(polling);
    struct rs_finding finding =
        rs_evidence_finding(polling, job, "busy_polling", mean - for_late_ranks);
    bool sleeps = pauses->asleep > all.seconds / 2;
    finding.evidence = rs_intern_format(
        "%s: %s polls found nothing and%s took up to %s on %s, mostly in %s at %s.%s",
        sleeps ? "Sleeping between polls" : "Busy polling", rs_show_count(all.empty_polls).text,
        pauses->asleep + pauses->spinning > all.seconds / 10 ? ", with the time between them," : "",
        rs_show_seconds(rs_largest(job, polling->seconds->items)).text,
        rs_finding_name_ranks(&finding.ranks), rs_string(top.function),
        rs_work_name_site(job, top.site), name_awaited(job, mean));
    finding.advice =
        for_late_ranks > mean / 2
            ? rs_intern("Try fixing the late ranks first: these polls mostly wait for them.")
            : advise(pauses, all);
    rs_finding_add(job, &finding);
}

const struct rs_stage rs_polling_stage = {sizeof(struct state), .begin = begin, .rank = add_rank,
                                          .judge = judge};

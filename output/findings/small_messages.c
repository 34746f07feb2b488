/* small_messages: so many calls with so little data that their fixed cost adds up. */
#include "base/command/print.h"
#include "output/findings/evidence.h"

#include <math.h>
#include <string.h>

static const double least_share = 0.15;
static const double fixed_cost = 5e-6; /* of a call; what it takes beyond this is something else */

enum { SMALL_BYTES = 1024, FEWEST_CALLS = 5000 /* at one site of one rank */ };

struct flood {
    struct rs_evidence evidence;
    struct rs_totals *most_calls; /* a double, of any rank */
};

static void begin(void *state, struct rs_job *job)
{
    static const struct rs_field fields[] = {{0, RS_DOUBLE, RS_MOST}};
    rs_evidence_begin(state, job);
    ((struct flood *)state)->most_calls = RS_JOB_TOTALS(job, double, fields, RS_FOR_END);
}

static bool moves_data(const struct rs_call *call)
{
    switch (call->category) {
    case RS_CATEGORY_SEND:
    case RS_CATEGORY_RECEIVE:
    case RS_CATEGORY_COLLECTIVE:
    case RS_CATEGORY_COLLECTIVE_START:
        return true;
    case RS_CATEGORY_FILE:
    case RS_CATEGORY_ALLOCATION:
        return false;
    default:
        return call->bytes_sent || call->bytes_recv;
    }
}

static bool is_small(const struct rs_call *call)
{
    uint64_t bytes = call->bytes_sent > call->bytes_recv ? call->bytes_sent : call->bytes_recv;
    return call->count >= FEWEST_CALLS && bytes / call->count < SMALL_BYTES;
}

static double fixed_seconds(const struct rs_call *call)
{
    return fmin(call->time, (double)call->count * fmax(fixed_cost, 2 * call->time_min));
}

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    (void)job;
    struct flood *flood = state;
    double seconds = 0, completing = 0, small_calls = 0, all_calls = 0;
    for (size_t i = 0; i < rank->call_count; i++) {
        const struct rs_call *call = &rank->calls[i];
        if (call->thread != rank->leading_thread)
            continue;
        if (moves_data(call)) {
            all_calls += (double)call->count;
            if (!is_small(call))
                continue;
            small_calls += (double)call->count;
            seconds += fixed_seconds(call);
            rs_evidence_add(&flood->evidence, call, fixed_seconds(call));
        } else if (call->category == RS_CATEGORY_WAIT || call->category == RS_CATEGORY_ONE_SIDED) {
            completing += call->time;
        }
    }
    /* Waits, fences and flushes have no bytes of their own: they complete the other calls'. */
    if (small_calls > 0)
        seconds += fmin(completing * small_calls / all_calls, small_calls * fixed_cost / 2);
    rs_totals_add(flood->most_calls, rank->rank, &small_calls);
    rs_list_add(flood->evidence.seconds, rank->rank, &seconds);
}

/* A wait for another rank's output, say, is spread over the flood's calls, and is not their cost.
 */
static double unexplained_cost(const struct rs_job *job, const double *seconds)
{
    const double *explained = rs_explained_work(job);
    double latest = rs_largest(job, explained), longest = 0, cost = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        double in_mpi = job->ranks[i].thread_mpi_time;
        longest = fmax(longest, in_mpi);
        cost = fmax(cost, fmin(seconds[i], in_mpi - (latest - explained[i])));
    }
    return fmin(cost, longest - job->explained);
}

static const char *advise(const struct rs_site_sum *top)
{
    if (top->bytes > 0)
        return "Try packing many values into one message or collective: each call has a fixed "
               "cost, however little it carries.";
    if (strstr(rs_string(top->function), "arrier"))
        return "Try dropping the barriers that the results do not need: messages and collectives "
               "already wait for their data.";
    return "Try making that call less often. If it creates something, such as a communicator, "
           "keep that for the next time.";
}

static void judge(void *state, struct rs_job *job)
{
    const struct flood *flood = state;
    double cost = unexplained_cost(job, flood->evidence.seconds->items);
    if (!rs_worth_reporting(job, cost, least_share))
        return;
    /* The ranks that take no part in the flood wait for those that do. */
    job->explained += cost;
    struct rs_site_sum top = rs_evidence_top(&flood->evidence);
    struct rs_finding finding = rs_evidence_finding(&flood->evidence, job, "small_messages", cost);
    finding.evidence = rs_intern_format(
        "A flood of small messages: up to %s calls a rank, on %s, move under %d B each, and "
        "cost %s. The costliest is %s at %s, with %s a call.",
        rs_show_count(*(double *)flood->most_calls->items).text,
        rs_finding_name_ranks(&finding.ranks), SMALL_BYTES, rs_show_seconds(cost).text,
        rs_string(top.function), rs_work_name_site(job, top.site),
        rs_show_bytes(top.bytes / top.calls).text);
    finding.advice = rs_intern(advise(&top));
    rs_finding_add(job, &finding);
}

const struct rs_stage rs_small_messages_stage = {sizeof(struct flood), .begin = begin,
                                                 .rank = add_rank, .judge = judge};

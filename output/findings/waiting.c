/* Waiting that no other rule accounts for. In collectives it is load_imbalance that moves from rank
 * to rank, which the ranks' totals do not show; elsewhere it is late_sender or late_receiver. */
#include "base/command/print.h"
#include "output/findings/evidence.h"
#include "output/findings/losses.h"
#include "output/stages/roles/roles.h"

#include <math.h>
#include <stdlib.h>

static const double least_share = 0.15; /* higher than elsewhere: a noisy machine looks the same */

struct wording {
    const char *kind, *title, *whom, *advice;
};

static const struct wording wordings[RS_WAIT_KINDS] = {
    [RS_WAIT_COLLECTIVE] = {"load_imbalance", "Load imbalance that moves",
                            "a late rank that changes from call to call",
                            "Try evening out the work within each step, or synchronising less "
                            "often: a nonblocking collective lets early ranks go on."},
    [RS_WAIT_LATE_SENDER] = {"late_sender", "Late senders", "messages that have not been sent yet",
                             "Try sending earlier, doing other work between MPI_Irecv and the "
                             "wait, or passing smaller pieces along a chain of ranks."},
    [RS_WAIT_LATE_RECEIVER] = {"late_receiver", "Late receivers",
                               "the receiver to take its message",
                               "Try MPI_Isend with other work before the wait, or evening out "
                               "the work within each step."},
    [RS_WAIT_ONE_SIDED] = {"late_receiver", "Late one-sided partners",
                           "a lock, or a rank that is busy outside MPI",
                           "Try holding locks for less time, opening epochs earlier, or turning "
                           "on MPI's asynchronous progress."},
};

static const struct wording one_late_rank = {
    "straggler", "A straggler", "one rank that is later than its work explains",
    "Try looking at what it does just before that call: other MPI calls may hold it up."};

static const char *describe_origin(struct rs_job *job, const struct rs_stall *stall)
{
    if (stall->late_region)
        return rs_string(
            rs_intern_format(" The delay arises in region \"%s\".", rs_string(stall->late_region)));
    if (stall->late_site)
        return rs_string(rs_intern_format(" The delay arises in the code before %s.",
                                          rs_work_name_site(job, stall->late_site)));
    return "";
}

static bool has_more_ranks_than_cores(const struct rs_job *job)
{
    double cores = 0;
    for (size_t i = 0; i < job->rank_count; i++)
        cores += job->ranks[i].cores;
    return cores < 0.9 * (double)job->rank_count;
}

/* Other roles have time to spare, so only the busiest one's waiting lengthens the run. Returns its
 * longest stall, or sets *role to NULL if no role stands out. */
static struct rs_stall stall_of_busiest_role(const struct rs_job *job, const struct rs_role **role)
{
    const struct rs_roles *roles = rs_roles(job);
    const struct rs_role *end = roles->items + roles->count, *busiest = roles->items;
    for (const struct rs_role *each = roles->items; each < end; each++)
        busiest = each->work > busiest->work ? each : busiest;
    double others = 0;
    for (const struct rs_role *each = roles->items; each < end; each++)
        others = each == busiest ? others : fmax(others, each->most_work);
    struct rs_stall stall = rs_stalls_worst(job, NULL, (busiest->work + others) / 2);
    *role = roles->count > 1 && busiest->work > others && stall.seconds > 0 ? busiest : NULL;
    return *role ? stall : rs_stalls_worst(job, NULL, 0);
}

static struct rs_ranges late_ranks(const struct rs_job *job, const struct rs_role *waiting)
{
    const struct rs_roles *roles = rs_roles(job);
    const double *caused = rs_stalls_caused(job);
    double *by_others = rs_losses_new(job);
    for (size_t i = 0; i < job->rank_count; i++)
        by_others[i] = &roles->items[roles->of[i]] == waiting ? 0 : caused[i];
    bool is_others = waiting && rs_mean(job, by_others) > rs_mean(job, caused) / 4;
    struct rs_ranges ranks = rs_foremost_ranks(job, is_others ? by_others : caused);
    free(by_others);
    return ranks;
}

static void report(struct rs_job *job, double cost)
{
    const struct rs_role *role;
    struct rs_stall stall = stall_of_busiest_role(job, &role);
    struct rs_finding finding = {.ranks = late_ranks(job, role),
                                 .seconds = cost,
                                 .region = stall.late_region,
                                 .site = stall.site};
    bool alone = stall.kind == RS_WAIT_COLLECTIVE && finding.ranks.members == 1;
    const struct wording *wording = alone ? &one_late_rank : &wordings[stall.kind];
    finding.kind = wording->kind;
    rs_text whose = 0;
    if (finding.ranks.members)
        whose = rs_intern_format(" (%s)", rs_finding_name_ranks(&finding.ranks));
    double at_site = stall.seconds / (double)(role ? role->ranks.members : job->rank_count);
    rs_text total = 0;
    if (fabs(cost - at_site) > cost / 10)
        total = rs_intern_format(cost > at_site ? " With the other sites, waiting costs %s."
                                 : job->explained > cost / 10
                                     ? " Other causes leave %s of the waiting unexplained."
                                     : " The others' work accounts for %s of that.",
                                 rs_show_seconds(cost).text);
    finding.evidence =
        rs_intern_format("%s%s: the average rank%s%s waits %s in %s at %s for %s.%s%s",
                         wording->title, rs_string(whose), role ? " of " : "",
                         role ? rs_string(role->name) : "", rs_show_seconds(at_site).text,
                         rs_string(stall.function), rs_work_name_site(job, stall.site),
                         wording->whom, describe_origin(job, &stall), rs_string(total));
    const char *first = "";
    if (has_more_ranks_than_cores(job))
        first =
            "Try one core for each rank first: this job had fewer, which alone causes such waits. ";
    finding.advice = rs_intern_format("%s%s", first, wording->advice);
    rs_finding_add(job, &finding);
}

static void judge(void *state, struct rs_job *job)
{
    (void)state;
    double work = rs_mean(job, rs_work(job)->seconds->items);
    /* A rank cannot wait for longer than the others work: beyond that, it waits for the network. */
    double stalled = fmin(rs_mean_stalled(job), work * (double)(job->rank_count - 1));
    double cost = stalled - job->explained;
    if (rs_worth_reporting(job, cost, least_share) && cost >= job->explained / 2)
        report(job, cost);
}

const struct rs_stage rs_waiting_stage = {.judge = judge};

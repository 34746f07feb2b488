/* Waiting that no other rule accounts for. In collectives it is load_imbalance that moves from rank
 * to rank, which the ranks' totals do not show; in receives it is late_sender. */
#include "output/analysis/rules/rule.h"
#include "output/print.h"

#include <math.h>

static const double least_share = 0.15; /* higher than elsewhere: a noisy machine looks the same */

static const char *describe_origin(const struct rs_stall *stall)
{
    if (stall->late_region)
        return rs_string(
            rs_intern_format(" The delay arises in region \"%s\".", rs_string(stall->late_region)));
    if (stall->late_site)
        return rs_string(rs_intern_format(" The delay arises in the code before %s.",
                                          rs_string(stall->late_site)));
    return "";
}

static void word_collective(struct rs_finding *finding, const char *waiting,
                            const struct rs_stall *stall)
{
    if (finding->ranks.members == 1) {
        finding->kind = "straggler";
        finding->evidence = rs_intern_format(
            "A straggler: %s, mostly for %s, though it has no more work in all.%s", waiting,
            rs_finding_name_ranks(&finding->ranks), describe_origin(stall));
        finding->advice = rs_intern("Try looking at what that rank does just before the call: it "
                                    "may be held up in other MPI calls.");
        return;
    }
    finding->kind = "load_imbalance";
    finding->evidence = rs_intern_format(
        "Load imbalance that moves: %s, and the late rank changes from call to call.%s", waiting,
        describe_origin(stall));
    finding->advice = rs_intern(
        "Try evening out the work within each step, or synchronising less often (a nonblocking "
        "collective lets early ranks go on). Ranks that share cores look the same.");
}

static void word_late_sender(struct rs_finding *finding, const char *waiting,
                             const struct rs_stall *stall)
{
    finding->kind = "late_sender";
    finding->evidence =
        rs_intern_format("Late senders: %s, for messages that have not been sent yet.%s", waiting,
                         describe_origin(stall));
    finding->advice = rs_intern(
        "Try sending earlier, doing other work between MPI_Irecv and the wait, or passing smaller "
        "pieces along a chain of ranks. Work that varies from step to step, or ranks that share "
        "cores, look the same.");
}

static void judge(void *state, struct rs_case *run)
{
    (void)state;
    const struct rs_waits *waits = run->waits;
    double ranks = (double)run->job->rank_count, work = 0;
    for (size_t i = 0; i < run->job->rank_count; i++)
        work += run->work->seconds[i];
    /* A rank cannot wait for longer than the others work: beyond that, it waits for the network. */
    double stalled = fmin(rs_mean_stalled(run), work - work / ranks);
    double cost = stalled - run->explained;
    if (!rs_worth_reporting(run->job, cost, least_share) || cost < run->explained / 2)
        return;

    struct rs_stall stall = rs_stalls_worst(&waits->stalls, NULL);
    struct rs_finding finding = {.ranks = rs_foremost_ranks(run->job, waits->caused),
                                 .seconds = cost,
                                 .region = stall.late_region,
                                 .site = stall.site};
    const char *waiting = rs_string(rs_intern_format(
        "the average rank waits %s in %s at %s", rs_show_seconds(stall.seconds / ranks).text,
        rs_string(stall.function), rs_string(stall.site)));
    (stall.collective ? word_collective : word_late_sender)(&finding, waiting, &stall);
    rs_finding_add(run->job, &finding);
}

const struct rs_rule rs_waiting_rule = {.judge = judge};

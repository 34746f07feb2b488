/* straggler, load_imbalance and serial_phase: the same ranks have more work, all through the run.
 */
#include "base/command/print.h"
#include "output/findings/late_hosts.h"

#include <math.h>
#include <stdlib.h>

static const double least_share = 0.05;
static const double steady_loss =
    1; /* seconds; a shorter one needs twice the share, as it may be noise */

/* The host that the members fill, alone among several; or 0. */
static rs_text whole_node(const struct rs_job *job, const struct rs_laggards *set)
{
    rs_text host = job->ranks[set->slowest].host;
    size_t on_host = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        if (set->members[i] && job->ranks[i].host != host)
            return 0;
        on_host += job->ranks[i].host == host;
    }
    return set->count > 1 && on_host < job->rank_count && 4 * set->count >= 3 * on_host ? host : 0;
}

/* The seconds of earlier rules' findings that say why all these ranks are slow. */
static double already_reported(struct rs_job *job, const struct rs_laggards *set)
{
    double seconds = 0;
    RS_EACH (rs_findings(job), struct rs_finding, finding) {
        size_t covered = 0;
        for (size_t j = 0; finding->slows_ranks && j < finding->ranks.count; j++) {
            const struct rs_range *range = &finding->ranks.items[j];
            for (int32_t rank = range->first; rank <= range->last; rank++) {
                const struct rs_rank_brief *brief = rs_job_rank(job, rank);
                covered += brief && set->members[brief - job->ranks];
            }
        }
        seconds += covered == set->count ? finding->seconds : 0;
    }
    return seconds;
}

/* Sets the finding's region and site, and returns them in words. */
static const char *locate(struct rs_job *job, const struct rs_laggards *set,
                          struct rs_finding *finding)
{
    const struct rs_work *work = rs_work(job);
    const struct rs_work_part *region = NULL, *stretch = set->task;
    if (set->task && rs_work_has_regions(job)) {
        region = set->task->name ? set->task : NULL;
        /* The ledger compares a rank with all others, the set's other members included. */
        double ranks = (double)job->rank_count;
        double delay = (set->most - set->others) * (ranks - (double)set->count) / (ranks - 1);
        const struct rs_share *share = rs_ledger_explain(
            &work->stretches, job->ranks[set->slowest].rank, (struct rs_delay){.seconds = delay});
        stretch = share ? rs_totals_find(work->stretches.tasks, &share->task) : NULL;
    }
    const char *call = "";
    if (stretch) {
        finding->site = stretch->name;
        call = rs_string(rs_intern_format("before %s at %s", rs_string(stretch->function),
                                          rs_work_name_site(job, stretch->name)));
    }
    if (!region && !stretch)
        return set->task ? "outside MPI and all regions" : "outside MPI";
    if (!region)
        return rs_string(rs_intern_format("in the code %s", call));
    finding->region = region->name;
    if (region->source) {
        finding->site = region->source;
        call = rs_string(region->source);
    } else if (!stretch) {
        struct rs_stall stall = rs_stalls_worst(job, &region->name);
        finding->site = stall.site;
        if (stall.site)
            call = rs_string(rs_intern_format("they wait in %s at %s", rs_string(stall.function),
                                              rs_work_name_site(job, stall.site)));
    }
    return rs_string(*call
                         ? rs_intern_format("in region \"%s\" (%s)", rs_string(region->name), call)
                         : rs_intern_format("in region \"%s\"", rs_string(region->name)));
}

static const char *describe_excess(const struct rs_job *job, const struct rs_laggards *set,
                                   const char *place)
{
    const char *more = "";
    if (set->tasks > 1)
        more = rs_string(rs_intern_format(" It is much the same in %zu more place%s.",
                                          set->tasks - 1, set->tasks > 2 ? "s" : ""));
    return rs_string(rs_intern_format(
        "Rank %d spends %s %s, against %s on the others.%s", job->ranks[set->slowest].rank,
        rs_show_seconds(set->most).text, place, rs_show_seconds(set->others).text, more));
}

/* As in a task farm, whose manager only waits. */
static bool few_are_idle(struct rs_job *job, const struct rs_laggards *set)
{
    for (size_t i = 0; i < job->rank_count; i++) {
        if (!set->members[i] && ((double *)rs_work(job)->seconds->items)[i] > set->most / 20)
            return false;
    }
    return 2 * set->count > job->rank_count;
}

static void word(struct rs_job *job, const struct rs_laggards *set, const char *place,
                 struct rs_finding *finding)
{
    const char *ranks = rs_finding_name_ranks(&finding->ranks);
    const char *excess = describe_excess(job, set, place);
    rs_text node = set->others_alike ? whole_node(job, set) : 0;
    const char *advice;
    if (set->serial) {
        finding->kind = "serial_phase";
        finding->evidence =
            rs_intern_format("A serial phase: %s works alone for %s %s while the others wait.",
                             ranks, rs_show_seconds(set->most).text, place);
        advice = "Try sharing that work among the ranks (for files, with MPI-IO), doing it less "
                 "often, or letting the others go on meanwhile.";
    } else if (few_are_idle(job, set)) {
        finding->kind = "load_imbalance";
        finding->evidence =
            rs_intern_format("Idle ranks: only %s have work to speak of. %s", ranks, excess);
        advice = "Try giving the others a share of it. If they only hand out tasks, that is the "
                 "price of the design, and it falls as workers are added.";
    } else if (node) {
        finding->kind = "straggler";
        finding->evidence = rs_intern_format("A slow node: %s (%s) keeps the others waiting. %s",
                                             rs_string(node), ranks, excess);
        advice = "Try running without that node (sbatch --exclude). If the same ranks are slow on "
                 "another, they have more work than the rest.";
    } else if (set->count == 1 && set->others_alike) {
        finding->kind = "straggler";
        finding->evidence = rs_intern_format("A straggler keeps the others waiting. %s", excess);
        advice = set->tasks > 2 || !set->task
                     ? "Try checking whether its core is shared or slow, since it lags in many "
                       "places. If not, give it a smaller part of the problem."
                     : "Try moving some of that work to other ranks. If it has no more than they "
                       "have, check whether its core is shared or slow.";
    } else {
        finding->kind = "load_imbalance";
        finding->evidence =
            rs_intern_format("Load imbalance: the others wait for %s. %s", ranks, excess);
        advice = "Try dividing that work by what it costs rather than by count, or dealing it out "
                 "in smaller pieces.";
    }
    finding->advice = rs_intern(advice);
}

static void report(struct rs_job *job, const struct rs_laggards *set, struct rs_table *hosts)
{
    struct rs_finding finding = {.seconds = set->cost};
    for (size_t i = 0; i < job->rank_count; i++) {
        if (set->members[i])
            rs_ranges_add(&finding.ranks, job->ranks[i].rank, job->ranks[i].rank);
    }
    word(job, set, locate(job, set, &finding), &finding);
    rs_late_hosts_add(hosts, job, set, &finding, "");
    rs_finding_add(job, &finding);
}

static void judge(void *state, struct rs_job *job)
{
    (void)state;
    struct rs_table *hosts = rs_late_hosts_table(job);
    if (job->rank_count < 2)
        return;
    struct rs_laggards sets[RS_LAGGARD_LIMIT];
    size_t count = rs_laggards_find(job, sets);
    for (size_t i = 0; i < count; i++) {
        const struct rs_laggards *set = &sets[i];
        double known = already_reported(job, set);
        job->explained += fmax(0, set->cost - known);
        double share = set->cost < steady_loss ? 2 * least_share : least_share;
        if (known < set->cost / 2 && rs_worth_reporting(job, set->cost, share))
            report(job, set, hosts);
        free(set->members);
    }
}

const struct rs_stage rs_imbalance_stage = {.judge = judge};

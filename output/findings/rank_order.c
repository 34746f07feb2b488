/* rank_order: heavy traffic between nodes that another order of the ranks would keep within them.
 */
#include "base/command/memory.h"
#include "base/command/print.h"
#include "output/findings/evidence.h"
#include "output/findings/traffic.h"

#include <math.h>
#include <stdlib.h>

static const double least_share = 0.05;
static const double least_gain = 0.25;    /* of the bytes that cross between nodes */
static const double network_slowness = 4; /* assumed, against a transfer within a node */
static const double worst_bandwidth =
    50e6; /* of a rank: slower than this, bytes are not the cause */

struct row {
    int32_t rank;
    rs_text host;
};

static const struct rs_column columns[] = {
    RS_COLUMN(struct row, rank, "", "rank in the world"),
    RS_TEXT_COLUMN(struct row, host, "the node on which to place it"),
};

struct rank_order {
    struct rs_evidence sends; /* sites are weighed by bytes; a rank's seconds are in point-to-point
                                 and one-sided calls */
    struct rs_list *flows;
    struct rs_totals *sent; /* a double: the bytes between different ranks */
    /* On the root. */
    struct rs_traffic traffic;
    double bytes;
};

struct proposal {
    uint32_t *order;
    double crossing;
    const char *advice;
};

static void begin(void *state, struct rs_job *job)
{
    static const struct rs_field fields[] = {{0, RS_DOUBLE, RS_SUM}};
    struct rank_order *rule = state;
    rs_evidence_begin(&rule->sends, job);
    rule->flows = RS_JOB_LIST(job, struct rs_flow, RS_FOR_END);
    rule->sent = RS_JOB_TOTALS(job, double, fields, RS_FOR_END);
}

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    struct rank_order *rule = state;
    double seconds = 0;
    rs_totals_add(rule->sent, rank->rank, &(double){rs_traffic_add(rule->flows, job, rank)});
    for (size_t i = 0; i < rank->call_count; i++) {
        const struct rs_call *call = &rank->calls[i];
        if (call->category != RS_CATEGORY_SEND && call->category != RS_CATEGORY_RECEIVE &&
            call->category != RS_CATEGORY_WAIT && call->category != RS_CATEGORY_ONE_SIDED)
            continue;
        seconds += call->thread == rank->leading_thread ? call->time : 0;
        if (call->bytes_sent)
            rs_evidence_add(&rule->sends, call, (double)call->bytes_sent);
    }
    rs_list_add(rule->sends.seconds, rank->rank, &seconds);
}

/* An order that a launcher's flag gives is preferred, unless a custom one gains far more. */
static struct proposal propose(const struct rs_node_sizes *nodes, const struct rs_traffic *traffic,
                               double crossing)
{
    struct proposal all[] = {
        {.advice = "Try placing consecutive ranks on the same node: srun --distribution=block, or "
                   "mpirun --map-by core."},
        {.advice = "Try dealing the ranks out to the nodes in turn: srun --distribution=cyclic, or "
                   "mpirun --map-by node."},
        {.advice = "Try the order in the file's rank_order table: write its host column to a file, "
                   "and name that in SLURM_HOSTFILE for srun --distribution=arbitrary."},
    };
    for (size_t i = 0; i < RS_COUNT_OF(all); i++)
        all[i].order = rs_allocate(nodes->ranks, sizeof(uint32_t));
    rs_order_in_blocks(nodes, all[0].order);
    rs_order_in_turn(nodes, all[1].order);
    rs_order_by_traffic(nodes, traffic, all[2].order);
    for (size_t i = 0; i < RS_COUNT_OF(all); i++)
        all[i].crossing = rs_traffic_crossing(traffic, all[i].order);

    size_t best = all[1].crossing < all[0].crossing;
    if (crossing - all[best].crossing < 0.75 * (crossing - all[2].crossing))
        best = 2;
    for (size_t i = 0; i < RS_COUNT_OF(all); i++) {
        if (i != best)
            free(all[i].order);
    }
    return all[best];
}

static double cost_of(const struct rank_order *rule, struct rs_job *job, double crossing,
                      double saved)
{
    double ranks = (double)job->rank_count;
    double seconds = fmin(rs_mean(job, rule->sends.seconds->items) - job->explained,
                          crossing / ranks / worst_bandwidth);
    return seconds * saved * (network_slowness - 1) /
           (rule->bytes + crossing * (network_slowness - 1));
}

static void report(const struct rank_order *rule, struct rs_job *job, const uint32_t *present,
                   const struct proposal *proposal, double cost)
{
    const struct rs_traffic *traffic = &rule->traffic;
    double *crossing_from = rs_allocate(job->rank_count, sizeof(double)), crossing = 0;
    for (size_t i = 0; i < traffic->count; i++) {
        const struct rs_flow *flow = &traffic->flows[i];
        if (present[flow->source] != present[flow->destination]) {
            crossing_from[flow->source] += flow->bytes;
            crossing += flow->bytes;
        }
    }
    struct rs_site_sum top = rs_evidence_top(&rule->sends);
    rs_text evidence = rs_intern_format(
        "Rank order: %s of the %s that ranks send each other crosses between nodes, where another "
        "order would leave %s. The heaviest sender is %s at %s.",
        rs_show_percent(crossing / rule->bytes).text, rs_show_bytes(rule->bytes).text,
        rs_show_percent(proposal->crossing / rule->bytes).text, rs_string(top.function),
        rs_work_name_site(job, top.site));
    rs_finding_add(job, &(struct rs_finding){.kind = "rank_order",
                                             .ranks = rs_foremost_ranks(job, crossing_from),
                                             .seconds = cost,
                                             .region = top.region,
                                             .site = top.site,
                                             .evidence = evidence,
                                             .advice = rs_intern(proposal->advice)});
    free(crossing_from);
}

static void judge(void *state, struct rs_job *job)
{
    struct rank_order *rule = state;
    struct rs_table *table =
        RS_JOB_TABLE(job, "rank_order", "a better placement, if a finding proposes one", columns);
    if (job->rank_count != (size_t)job->world_size)
        return;
    struct rs_index hosts = {.value_size = sizeof(uint32_t)};
    uint32_t *present = rs_allocate(job->rank_count, sizeof *present);
    for (size_t i = 0; i < job->rank_count; i++) {
        present[i] = rs_index_add(&hosts, &job->ranks[i].host, sizeof(rs_text));
        ((uint32_t *)hosts.values)[present[i]]++;
    }
    rule->traffic = rs_traffic_of(rule->flows, job);
    rule->bytes = *(double *)rule->sent->items;
    double crossing = rs_traffic_crossing(&rule->traffic, present);

    if (crossing > 0 &&
        rs_worth_reporting(job, cost_of(rule, job, crossing, crossing), least_share)) {
        struct rs_node_sizes nodes = {job->rank_count, hosts.count, hosts.values};
        struct proposal proposal = propose(&nodes, &rule->traffic, crossing);
        double saved = crossing - proposal.crossing, cost = cost_of(rule, job, crossing, saved);
        if (saved >= least_gain * crossing && rs_worth_reporting(job, cost, least_share)) {
            job->explained += cost;
            report(rule, job, present, &proposal, cost);
            for (size_t i = 0; i < job->rank_count; i++) {
                const rs_text *host = rs_index_key(&hosts, proposal.order[i]);
                rs_table_append(table, &(struct row){job->ranks[i].rank, *host});
            }
        }
        free(proposal.order);
    }
    free(present);
    rs_index_free(&hosts);
}

const struct rs_stage rs_rank_order_stage = {sizeof(struct rank_order), .begin = begin,
                                             .rank = add_rank, .judge = judge};

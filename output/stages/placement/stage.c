/* Where ranks and threads ran: the tables threads, hosts, topologies and cpus, and the findings. */
#include "output/stages/stage.h"
#include "base/command/print.h"
#include "output/stages/placement/rules.h"

struct census {
    uint64_t threads, moved, pinned, unbound_ranks;
};

static const struct rs_field fields[] = {
    RS_FIELD(struct census, threads, SUM),
    RS_FIELD(struct census, moved, SUM),
    RS_FIELD(struct census, pinned, SUM),
    RS_FIELD(struct census, unbound_ranks, SUM),
};

struct placement {
    struct rs_table *threads;
    struct rs_nodes nodes;
    struct rs_claims claims;
    struct rs_index cores; /* of the current rank's threads */
    rs_text launcher;
    struct rs_totals *census;
};

int32_t rs_placement_core(const struct rs_job *job, uint16_t thread)
{
    const struct placement *placement = rs_job_state(job, &rs_placement_stage);
    const int32_t *core = rs_index_find(&placement->cores, &thread, sizeof thread);
    return core ? *core : -1;
}

const struct rs_tenant *rs_placement_tenants(const struct rs_job *job)
{
    return ((const struct placement *)rs_job_state(job, &rs_placement_stage))
        ->claims.tenants->items;
}

static void begin(void *state, struct rs_job *job)
{
    struct placement *placement = state;
    placement->threads = rs_threads_table(job);
    placement->cores.value_size = sizeof(int32_t);
    placement->census = RS_JOB_TOTALS(job, struct census, fields, RS_FOR_END);
    rs_nodes_begin(&placement->nodes, job);
    rs_claims_begin(&placement->claims, job);
}

static bool is_unbound(struct rs_cpus node, const struct rs_cpuset *binding)
{
    for (int cpu = 0; (size_t)cpu < node.count; cpu++)
        if (rs_cpu_at(node, cpu) && node.items[cpu].allowed && !rs_cpuset_has(binding, cpu))
            return false;
    struct rs_cpuset cores = rs_cores_of(node, binding);
    return rs_cpuset_count(&cores) > 1;
}

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    struct placement *placement = state;
    if (job->rank_count == 1)
        placement->launcher = rs_intern(rs_view_fact(rank->view, "launcher"));
    rs_nodes_add(&placement->nodes, rank);
    struct rs_cpus node = rs_cpus_of_rank(rank);
    rs_claims_begin_rank(&placement->claims, rank, node);
    /* A rank that was killed early may lack the CPUs that an earlier one of its node has. */
    const struct rs_topology *topology = rs_nodes_topology(&placement->nodes, rank->host);
    static struct rs_cpu room[RS_MAX_CPUS];
    if (!node.count && topology)
        node = rs_nodes_cpus(&placement->nodes, topology, room);

    struct rs_cpuset bindings = {0};
    rs_index_clear(&placement->cores);
    RS_VIEW_EACH (rank->view, RS_BLOCK_PLACE, struct rs_place_row, row) {
        struct rs_placed_thread thread;
        rs_thread_read(&thread, rank, row, node);
        rs_table_append(placement->threads, &thread);
        rs_claims_add_thread(&placement->claims, &thread, node, rank->wall_time);
        *(int32_t *)rs_index_at(&placement->cores, &row->block.thread, sizeof row->block.thread) =
            thread.core;
        rs_cpuset_unite(&bindings, &thread.binding);
        rs_totals_add(placement->census, rank->rank,
                      &(struct census){1, thread.moved != 0, thread.pinned != 0,
                                       thread.thread == 0 && is_unbound(node, &thread.binding)});
    }
    rs_claims_end_rank(&placement->claims, rank, node);
    job->ranks[job->rank_count - 1].cpuset = rs_cpuset_text(&bindings);
}

static void settle(void *state, struct rs_job *job)
{
    struct placement *placement = state;
    rs_claims_settle(&placement->claims);
    for (size_t i = 0; i < job->rank_count; i++)
        job->ranks[i].cores = ((struct rs_tenant *)placement->claims.tenants->items)[i].core_share;
}

static void end(void *state, struct rs_job *job)
{
    rs_nodes_write(&((struct placement *)state)->nodes, job);
}

static void judge(void *state, struct rs_job *job)
{
    struct placement *placement = state;
    rs_placement_judge(job, &placement->claims, &placement->nodes, placement->launcher);
}

static const char *describe_nodes(const struct rs_nodes *nodes)
{
    const struct rs_topology *topology = nodes->topologies->items;
    if (nodes->topologies->count != 1)
        return nodes->topologies->count ? "nodes of several kinds" : "unknown cores";
    rs_text numa = topology->numa_nodes > 1
                       ? rs_intern_format(" in %d NUMA nodes", topology->numa_nodes)
                       : rs_intern("");
    rs_text hosts = nodes->hosts->count > 1 ? rs_intern_format("%u nodes", nodes->hosts->count)
                                            : rs_intern("a node");
    return rs_string(rs_intern_format("%s of %d core%s%s", rs_string(hosts), topology->cores,
                                      topology->cores > 1 ? "s" : "", rs_string(numa)));
}

static const char *describe_binding(const struct census *census, size_t ranks)
{
    if (census->pinned == census->threads)
        return "all pinned by Rankscope";
    if (census->pinned)
        return rs_string(rs_intern_format("%zu pinned by Rankscope", (size_t)census->pinned));
    if (census->unbound_ranks == 0 || census->unbound_ranks >= ranks)
        return census->unbound_ranks ? "ranks unbound" : "ranks bound";
    return rs_string(rs_intern_format("%zu of the ranks unbound", (size_t)census->unbound_ranks));
}

/* Threads that sleep or yield hardly wait for a CPU, so this is said whatever the wait. */
static void print_full_nodes(const struct placement *placement, const struct rs_job *job, FILE *out)
{
    const struct rs_full_nodes *full = placement->claims.full_nodes->items;
    rs_text host = full->count ? rs_job_rank(job, full->rank)->host : 0;
    const struct rs_topology *topology =
        full->count ? rs_nodes_topology(&placement->nodes, host) : NULL;
    if (!topology)
        return;
    size_t cpus_a_core = topology->cores > 0 ? (size_t)(topology->cpus / topology->cores) : 1;
    bool fits = full->threads <= full->cores * cpus_a_core;
    rs_text others =
        full->count > 1 ? rs_intern_format(", the fullest of %u such nodes", full->count) : 0;
    rs_print_wrapped(out, "           ", "%s: %u ranks or busy threads share %u core%s on %s%s.",
                     fits ? "Hardware threads are in use" : "Oversubscribed", full->threads,
                     full->cores, full->cores > 1 ? "s" : "", rs_string(host), rs_string(others));
}

static void summary(void *state, const struct rs_job *job, FILE *out)
{
    const struct placement *placement = state;
    const struct census *census = placement->census->items;
    if (!census->threads)
        return;
    fputc('\n', out);
    rs_print_wrapped(out, "Placement  ", "%s thread%s on %s; %s; %s moved",
                     rs_show_count((double)census->threads).text, census->threads > 1 ? "s" : "",
                     describe_nodes(&placement->nodes), describe_binding(census, job->rank_count),
                     census->moved ? rs_show_count((double)census->moved).text : "none");
    print_full_nodes(placement, job, out);
}

static void release(void *state)
{
    struct placement *placement = state;
    rs_claims_free(&placement->claims);
    rs_index_free(&placement->cores);
}

const struct rs_stage rs_placement_stage = {
    sizeof(struct placement), .begin = begin,      .rank = add_rank,
    .node = settle,           .end = end,          .judge = judge,
    .summary = summary,       .summary_place = 60, .release = release};

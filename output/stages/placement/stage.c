/* Where ranks and threads ran: the tables threads, hosts, topologies and cpus, and the findings. */
#include "base/command/print.h"
#include "output/stages/placement/placement.h"
#include "output/stages/placement/rules.h"
#include "output/stages/stages.h"

#include <math.h>

static const double noticeable_wait = 0.1; /* of the wall time */
static const double shortest_judged = 0.2; /* seconds: any start waits for a CPU a little */

struct placement {
    struct rs_table *threads;
    struct rs_nodes nodes;
    struct rs_claims claims;
    struct rs_index cores; /* of the current rank's threads */
    rs_text launcher;
    rs_text shortage; /* empty unless ranks often waited for a CPU */
    size_t thread_count, moved_threads, pinned_threads, unbound_ranks;
};

int32_t rs_placement_core(const struct rs_job *job, uint16_t thread)
{
    const struct placement *placement = rs_job_state(job, &rs_placement_stage);
    const int32_t *core = rs_index_find(&placement->cores, &thread, sizeof thread);
    return core ? *core : -1;
}

static void begin(void *state, struct rs_job *job, const struct rs_rank *first)
{
    struct placement *placement = state;
    placement->threads = rs_threads_table(job);
    placement->cores.value_size = sizeof(int32_t);
    placement->launcher = rs_intern(rs_view_fact(first->view, "launcher"));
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
    uint32_t host = rs_nodes_add(&placement->nodes, rank);
    struct rs_cpus node = rs_cpus_of_rank(rank);
    rs_claims_begin_rank(&placement->claims, host, node);
    /* A rank that was killed early may lack the CPUs that an earlier one of its node has. */
    const struct rs_topology *topology = rs_nodes_topology(&placement->nodes, host);
    if (!node.count && topology)
        node = topology->cpus;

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
        placement->thread_count++;
        placement->moved_threads += (size_t)thread.moved;
        placement->pinned_threads += (size_t)thread.pinned;
        placement->unbound_ranks += thread.thread == 0 && is_unbound(node, &thread.binding);
    }
    rs_claims_end_rank(&placement->claims, node);
    job->ranks[job->rank_count - 1].cpuset = rs_cpuset_text(&bindings);
}

static void judge_shortage(struct placement *placement, struct rs_job *job)
{
    double waited = 0;
    bool oversubscribed = false;
    for (size_t i = 0; i < placement->claims.tenant_count; i++) {
        const struct rs_tenant *tenant = &placement->claims.tenants[i];
        waited += tenant->cpu_wait_time;
        oversubscribed |= tenant->node_is_full || tenant->crowded;
    }
    if (job->wall_time <= shortest_judged || waited <= noticeable_wait * job->summed_wall_time)
        return;
    placement->shortage = rs_intern_format(
        "Ranks waited for a CPU %s of the time, as %s. That also shows as work and as waiting.",
        rs_show_percent(fmin(1, waited / job->summed_wall_time)).text,
        oversubscribed ? "there are more busy threads than cores for them"
                       : "other work took their cores");
    rs_job_note(job, "cpu_shortage", rs_string(placement->shortage));
}

static void end(void *state, struct rs_job *job)
{
    struct placement *placement = state;
    rs_nodes_write(&placement->nodes, job);
    rs_claims_settle(&placement->claims);
    for (size_t i = 0; i < placement->claims.tenant_count; i++)
        job->ranks[i].cores = placement->claims.tenants[i].core_share;
    judge_shortage(placement, job);
    rs_placement_judge(job, &placement->claims, &placement->nodes, placement->launcher);
}

static const char *describe_nodes(const struct rs_nodes *nodes)
{
    const struct rs_topology *topology = nodes->topologies.values;
    if (nodes->topologies.count != 1)
        return nodes->topologies.count ? "nodes of several kinds" : "unknown cores";
    rs_text numa = topology->numa_nodes > 1
                       ? rs_intern_format(" in %d NUMA nodes", topology->numa_nodes)
                       : rs_intern("");
    rs_text hosts = nodes->hosts.count > 1 ? rs_intern_format("%u nodes", nodes->hosts.count)
                                           : rs_intern("a node");
    return rs_string(rs_intern_format("%s of %d core%s%s", rs_string(hosts), topology->cores,
                                      topology->cores > 1 ? "s" : "", rs_string(numa)));
}

static const char *describe_binding(const struct placement *placement, size_t ranks)
{
    if (placement->pinned_threads == placement->thread_count)
        return "all pinned by Rankscope";
    if (placement->pinned_threads)
        return rs_string(rs_intern_format("%zu pinned by Rankscope", placement->pinned_threads));
    if (placement->unbound_ranks == 0 || placement->unbound_ranks >= ranks)
        return placement->unbound_ranks ? "ranks unbound" : "ranks bound";
    return rs_string(rs_intern_format("%zu of the ranks unbound", placement->unbound_ranks));
}

/* Threads that sleep or yield hardly wait for a CPU, so this is said whatever the wait. */
static void print_full_nodes(const struct placement *placement, FILE *out)
{
    const struct rs_full_nodes *full = &placement->claims.full_nodes;
    const struct rs_topology *topology =
        full->count ? rs_nodes_topology(&placement->nodes, full->host) : NULL;
    if (!topology)
        return;
    size_t cpus_a_core = topology->cores > 0 ? topology->cpus.count / (size_t)topology->cores : 1;
    bool fits = full->threads <= full->cores * cpus_a_core;
    rs_text others =
        full->count > 1 ? rs_intern_format(", the fullest of %u such nodes", full->count) : 0;
    rs_print_wrapped(out, "           ", "%s: %u ranks or busy threads share %u core%s on %s%s.",
                     fits ? "Hardware threads are in use" : "Oversubscribed", full->threads,
                     full->cores, full->cores > 1 ? "s" : "",
                     rs_string(rs_nodes_host(&placement->nodes, full->host)->host),
                     rs_string(others));
}

static void summary(void *state, const struct rs_job *job, FILE *out)
{
    const struct placement *placement = state;
    if (!placement->thread_count)
        return;
    fputc('\n', out);
    rs_print_wrapped(
        out, "Placement  ", "%s thread%s on %s; %s; %s moved",
        rs_show_count((double)placement->thread_count).text, placement->thread_count > 1 ? "s" : "",
        describe_nodes(&placement->nodes), describe_binding(placement, job->rank_count),
        placement->moved_threads ? rs_show_count((double)placement->moved_threads).text : "none");
    print_full_nodes(placement, out);
    if (placement->shortage)
        rs_print_wrapped(out, "           ", "%s", rs_string(placement->shortage));
}

static void release(void *state)
{
    struct placement *placement = state;
    rs_nodes_free(&placement->nodes);
    rs_claims_free(&placement->claims);
    rs_index_free(&placement->cores);
}

const struct rs_stage rs_placement_stage = {
    sizeof(struct placement), begin, add_rank, end, summary, release};

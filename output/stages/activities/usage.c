/* The table usage: CPU time against the cores that the job had, and memory against its limit. */
#include "base/formats/scheduler.h"
#include "output/stages/activities/activities.h"
#include "output/stages/placement/nodes.h"
#include "output/stages/tables/columns.h"

#include <math.h>

static const struct rs_column columns[] = {
    RS_TEXT_COLUMN(struct rs_node_usage, host, "the node's name"),
    RS_COLUMN(struct rs_node_usage, cores, "",
              "that Slurm gave the job, or else that its ranks may run on"),
    RS_COLUMN(struct rs_node_usage, cpu_time, "s", "of the ranks' threads, spinning included"),
    RS_COLUMN(struct rs_node_usage, memory, "B",
              "the sum of the peaks of the ranks under that limit"),
    RS_COLUMN(struct rs_node_usage, memory_limit, "B",
              "of the limits on the node, the one most nearly met"),
    RS_TEXT_COLUMN(struct rs_node_usage, limited_by, "cgroup or node"),
};

static const struct rs_field fields[] = {
    RS_TEXT_FIELD(struct rs_node_usage, host, KEY),
    RS_FIELD(struct rs_node_usage, cores, MOST),
    RS_FIELD(struct rs_node_usage, cpu_time, SUM),
    RS_FIELD(struct rs_node_usage, memory_share, MOST),
    RS_FIELD(struct rs_node_usage, memory, ALONG),
    RS_FIELD(struct rs_node_usage, memory_limit, ALONG),
    RS_TEXT_FIELD(struct rs_node_usage, limited_by, ALONG),
    RS_FIELD(struct rs_node_usage, ranks, SUM),
};

struct state {
    struct rs_totals *hosts;
    struct rs_index bound_cores, memories; /* so far: by host, and by host and cgroup */
    const struct rs_node_usage *fullest;
    double cores, cpu_time;
};

const struct rs_node_usage *rs_usage_of(const struct rs_job *job, rs_text host)
{
    return rs_totals_find(((struct state *)rs_job_state(job, &rs_usage_stage))->hosts, &host);
}

static void begin(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    state->hosts = RS_JOB_TOTALS(job, struct rs_node_usage, fields, RS_FOR_END);
    state->bound_cores.value_size = sizeof(struct rs_cpuset);
    state->memories.value_size = sizeof(uint64_t);
}

static int32_t cores_of_host(struct state *state, const struct rs_rank *rank, uint64_t slurm_cpus)
{
    struct rs_cpus node = rs_cpus_of_rank(rank);
    struct rs_cpuset bound = {0}, all = {0};
    RS_VIEW_EACH (rank->view, RS_BLOCK_PLACE, struct rs_place_row, row)
        for (size_t i = 0; i < RS_BLOCK_ITEMS(row, words) && i < RS_CPUSET_WORDS; i++)
            bound.words[i] |= row->words[i].binding;
    struct rs_cpuset cores = node.count ? rs_cores_of(node, &bound) : bound;
    struct rs_cpuset *of_host = rs_index_at(&state->bound_cores, &rank->host, sizeof rank->host);
    rs_cpuset_unite(of_host, &cores);

    /* Slurm counts hardware threads. */
    uint64_t cpus = 0;
    for (int cpu = 0; slurm_cpus && (size_t)cpu < node.count; cpu++)
        if (rs_cpu_at(node, cpu)) {
            rs_cpuset_add(&all, node.items[cpu].core);
            cpus++;
        }
    if (!cpus)
        return rs_cpuset_count(of_host);
    return (int32_t)ceil(rs_cpuset_count(&all) * fmin(1, (double)slurm_cpus / (double)cpus));
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    struct state *state = memory;
    const struct rs_allocation_block *allocation =
        rs_view_next(rank->view, NULL, RS_BLOCK_ALLOCATION, sizeof *allocation);
    if (!allocation)
        return;
    uint64_t *used = rs_index_at(
        &state->memories, (const uint64_t[]){rank->host, allocation->cgroup}, 2 * sizeof(uint64_t));
    *used += rank->view->header->max_rss;
    struct rs_node_usage row = {
        .host = rank->host,
        .ranks = 1,
        .cores = cores_of_host(state, rank, allocation->cpus),
        .memory_share = allocation->memory ? (double)*used / (double)allocation->memory : NAN,
        .memory = *used,
        .memory_limit = allocation->memory,
        .limited_by = rs_intern(allocation->cgroup ? "cgroup" : "node")};
    size_t count;
    const struct rs_thread_times *threads = rs_activities_of_rank(job, &count);
    for (size_t i = 0; i < count; i++)
        row.cpu_time += threads[i].cpu_time;
    rs_totals_add(state->hosts, rank->rank, &row);
}

static void end(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    struct rs_table *table =
        RS_JOB_TABLE(job, "usage", "what the job used of a node's cores and memory", columns);
    RS_EACH (state->hosts, struct rs_node_usage, row) {
        rs_table_append(table, row);
        state->cores += row->cores;
        state->cpu_time += row->cpu_time;
        if (row->memory_share > (state->fullest ? state->fullest->memory_share : 0))
            state->fullest = row;
    }
    rs_job_set_real(job, "cpu_share",
                    state->cores > 0 ? state->cpu_time / (state->cores * job->wall_time) : NAN);
    rs_job_set_real(job, "memory_share", state->fullest ? state->fullest->memory_share : NAN);
}

static void summary(void *memory, const struct rs_job *job, FILE *out)
{
    const struct state *state = memory;
    const struct rs_node_usage *fullest = state->fullest;
    if (state->cores <= 0 || !fullest)
        return;
    rs_print_wrapped(out, "  ", "Used %s of the CPU time of %s core%s, and %s of the %s's %s%s%s",
                     rs_show_percent(state->cpu_time / (state->cores * job->wall_time)).text,
                     rs_show_count(state->cores).text, state->cores > 1 ? "s" : "",
                     rs_show_bytes((double)fullest->memory).text, rs_string(fullest->limited_by),
                     rs_show_bytes((double)fullest->memory_limit).text,
                     state->hosts->count > 1 ? " of memory, on " : " of memory",
                     state->hosts->count > 1 ? rs_string(fullest->host) : "");
}

static void release(void *memory)
{
    struct state *state = memory;
    rs_index_free(&state->bound_cores);
    rs_index_free(&state->memories);
}

const struct rs_stage rs_usage_stage = {
    sizeof(struct state), .begin = begin,      .rank = add_rank,  .end = end,
    .summary = summary,   .summary_place = 11, .release = release};

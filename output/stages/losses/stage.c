/* The tables allocation and losses: the cores that a run held, and those that it lost, to which
 * cause and on which node. docs/site.md has the definition. Figures are mean numbers of cores, so
 * that runs which share an allocation can be added up over time. */
#include "base/command/memory.h"
#include "base/text.h"
#include "output/files/steps.h"
#include "output/findings/findings.h"
#include "output/stages/activities/activities.h"
#include "output/stages/losses/allocation.h"
#include "output/stages/placement/nodes.h"

#include <math.h>
#include <stdlib.h>
#include <zlib.h>

struct host {
    rs_text host;
    int32_t threads, cpus_a_core;
    double compute_time, cpu_wait_time;
    int64_t used_memory;
    /* From `judge` on. */
    double rank_cores; /* that its ranks really ran on */
    bool is_placed, has_other_name;
};

static const struct rs_field host_fields[] = {
    RS_TEXT_FIELD(struct host, host, KEY),     RS_FIELD(struct host, threads, SUM),
    RS_FIELD(struct host, cpus_a_core, MOST),  RS_FIELD(struct host, compute_time, SUM),
    RS_FIELD(struct host, cpu_wait_time, SUM), RS_FIELD(struct host, used_memory, SUM),
};

struct node {
    rs_text host;
    double cores, used_cores, lost_cores;
    int64_t memory, used_memory;
};

static const struct rs_column node_columns[] = {
    RS_TEXT_COLUMN(struct node, host, "the node's name, as Slurm spells it"),
    RS_COLUMN(struct node, cores, "", "that Slurm gave the job, or else that the ranks ran on"),
    RS_COLUMN(struct node, used_cores, "", "of those, how many had a busy thread of this run"),
    RS_COLUMN(struct node, lost_cores, "", "of the used ones, how many were lost on average"),
    RS_COLUMN(struct node, memory, "B", "that Slurm gave the job"),
    RS_COLUMN(struct node, used_memory, "B", "the sum of the ranks' peaks"),
};

struct loss {
    rs_text cause;
    double cores;
};

static const struct rs_field loss_fields[] = {RS_TEXT_FIELD(struct loss, cause, KEY),
                                              RS_FIELD(struct loss, cores, SUM)};

static const struct rs_column loss_columns[] = {
    RS_TEXT_COLUMN(struct loss, cause, "a finding's kind, or " RS_NO_FINDING " for the rest"),
    RS_COLUMN(struct loss, cores, "", "how many of the used cores it lost on average"),
};

struct state {
    struct rs_totals *hosts, *losses;
    struct rs_list *nodes;
    struct rs_allocation allocation;
    rs_text slurm_job; /* empty if the job's output is to have no verdict */
    struct rs_step_note note;
};

static void begin(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    state->hosts = RS_JOB_TOTALS(job, struct host, host_fields, RS_FOR_END);
    state->losses = RS_JOB_TOTALS(job, struct loss, loss_fields, RS_FOR_THIS_NODE);
    state->nodes = RS_JOB_LIST(job, struct node, RS_FOR_THIS_NODE);
}

static const char *fact_or_empty(const struct rs_view *view, const char *key)
{
    return rs_string(rs_intern(rs_view_fact(view, key)));
}

#define COPY_TEXT(to, from) snprintf(to, sizeof(to), "%.*s", (int)sizeof(to) - 1, from)

static void take_facts(struct state *state, struct rs_job *job, const struct rs_view *first)
{
    state->allocation = rs_allocation_of(first);
    const char *summary = fact_or_empty(first, "RANKSCOPE_SUMMARY");
    if (!job->options->snapshot && (!*summary || rs_text_choice(summary, "stderr|stdout") >= 0))
        state->slurm_job = rs_intern(rs_view_fact(first, "slurm_job"));

    const char *nodes = fact_or_empty(first, "slurm_nodes");
    struct rs_step_note *note = &state->note;
    note->size = sizeof *note;
    note->nodes = crc32_z(0, (const Bytef *)nodes, strlen(nodes));
    note->start = (double)first->header->start_unix_ns / 1e9;
    COPY_TEXT(note->run, first->header->run);
    COPY_TEXT(note->step, fact_or_empty(first, "slurm_step"));
    COPY_TEXT(note->command, fact_or_empty(first, "command"));
}

static int32_t cpus_a_core(struct rs_cpus node)
{
    struct rs_cpuset cores = {0};
    int32_t cpus = 0;
    for (int cpu = 0; (size_t)cpu < node.count; cpu++)
        if (rs_cpu_at(node, cpu)) {
            rs_cpuset_add(&cores, node.items[cpu].core);
            cpus++;
        }
    return cpus ? cpus / rs_cpuset_count(&cores) : 1;
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    struct state *state = memory;
    if (job->is_root && job->rank_count == 1)
        take_facts(state, job, rank->view);
    size_t count;
    const struct rs_thread_times *threads = rs_activities_of_rank(job, &count);
    double times[RS_ALL_ACTIVITIES];
    struct host host = {.host = rank->host,
                        .threads = (int32_t)rs_split_cores(rank, threads, count, times),
                        .used_memory = (int64_t)rank->view->header->max_rss};
    if (!rs_totals_find(state->hosts, &host))
        host.cpus_a_core = cpus_a_core(rs_cpus_of_rank(rank));
    /* What was not measured cannot be called lost. */
    host.compute_time = times[RS_ACTIVITY_COMPUTE] + times[RS_ACTIVITY_PAUSED];
    host.cpu_wait_time = times[RS_ACTIVITY_CPU_WAIT];
    rs_totals_add(state->hosts, rank->rank, &host);
}

/* Either may be NULL: a node without ranks, or one that is in no allocation. */
static struct node node_of(const struct rs_job *job, const struct host *host,
                           const struct rs_allocated_node *given, int32_t usual_cpus_a_core)
{
    struct node node = {.host = given ? given->name : 0, .memory = given ? given->memory : -1};
    if (given)
        node.cores = (double)given->cpus / (host ? host->cpus_a_core : usual_cpus_a_core);
    if (!host)
        return node;
    node.host = given && !host->has_other_name ? node.host : host->host;
    node.used_memory = host->used_memory;
    /* Some sites' CPUs are whole cores. The ranks then run on more than we would reckon. */
    node.cores = given ? fmax(node.cores, fmin(given->cpus, host->rank_cores)) : host->rank_cores;
    node.used_cores = given ? fmin(node.cores, host->threads) : node.cores;
    /* The cores of a rank that left no record were not unused. */
    if (job->rank_count < (size_t)job->world_size)
        node.cores = node.used_cores;

    /* Threads that share a core count as their part of it, but do not lose it to each other. */
    double part = fmin(1, node.used_cores / host->threads);
    double useful = fmin(host->compute_time, part * (host->compute_time + host->cpu_wait_time));
    node.lost_cores = job->wall_time > 0 ? fmax(0, node.used_cores - useful / job->wall_time) : 0;
    return node;
}

/* Slurm's names often lack the domain, and need not be the hosts' own at all. So a node that no
 * host is named like takes the next host that is left over. */
static struct host **place_hosts(const struct state *state)
{
    const struct rs_allocation *allocation = &state->allocation;
    struct host **placed = rs_allocate(allocation->count + 1, sizeof(struct host *));
    struct rs_index by_name = {.value_size = sizeof(struct host *)};
    RS_EACH (state->hosts, struct host, host) {
        const char *name = rs_string(host->host);
        *(struct host **)rs_index_at(&by_name, name, strcspn(name, ".")) = host;
    }
    for (size_t i = 0; i < allocation->count; i++) {
        const char *name = rs_string(allocation->items[i].name);
        struct host **found = rs_index_find(&by_name, name, strcspn(name, "."));
        if (found && !(*found)->is_placed)
            (placed[i] = *found)->is_placed = true;
    }
    size_t next = 0;
    RS_EACH (state->hosts, struct host, host) {
        while (next < allocation->count && placed[next])
            next++;
        host->has_other_name = !host->is_placed;
        if (!host->is_placed && next < allocation->count)
            (placed[next] = host)->is_placed = true;
    }
    rs_index_free(&by_name);
    return placed;
}

static void list_nodes(struct state *state, const struct rs_job *job)
{
    for (size_t i = 0; i < job->rank_count; i++)
        ((struct host *)rs_totals_find(state->hosts, &job->ranks[i].host))->rank_cores +=
            job->ranks[i].cores;
    int32_t usual = ((const struct host *)state->hosts->items)->cpus_a_core;
    struct host **placed = place_hosts(state);
    for (size_t i = 0; i < state->allocation.count; i++) {
        struct node node = node_of(job, placed[i], &state->allocation.items[i], usual);
        if (placed[i] || job->rank_count == (size_t)job->world_size)
            rs_list_add(state->nodes, 0, &node);
    }
    free(placed);
    RS_EACH (state->hosts, struct host, host)
        if (!host->is_placed) {
            struct node node = node_of(job, host, NULL, usual);
            rs_list_add(state->nodes, 0, &node);
        }
}

/* Findings take their cost in turn, first of the cores that did not compute. What they cost beyond
 * that was wasteful computing, which comes off every node alike. */
static void find_causes(struct state *state, const struct rs_job *job)
{
    double used = 0, idle = 0, found = 0;
    RS_EACH (state->nodes, struct node, node) {
        used += node->used_cores;
        idle += node->lost_cores;
    }
    RS_EACH (rs_findings(job), struct rs_finding, finding) {
        /* More cores would make the run shorter, but the ones that it had did not waste work. */
        double most = strcmp(finding->kind, "cpu_shortage") == 0 ? idle : used;
        double cores = fmax(0, fmin(used * finding->seconds / job->wall_time, most - found));
        rs_totals_add(state->losses, 0, &(struct loss){rs_intern(finding->kind), cores});
        found += cores;
    }
    if (idle > found)
        rs_totals_add(state->losses, 0, &(struct loss){rs_intern(RS_NO_FINDING), idle - found});
    else if (used > idle)
        RS_EACH (state->nodes, struct node, node)
            node->lost_cores +=
                (node->used_cores - node->lost_cores) * (found - idle) / (used - idle);
}

static void leave_note(struct state *state, const struct rs_job *job)
{
    struct rs_step_note *note = &state->note;
    note->wall_time = job->wall_time;
    RS_EACH (state->nodes, struct node, node) {
        note->cores += node->cores;
        note->used_cores += node->used_cores;
        note->memory += fmax(0, (double)node->memory);
        note->used_memory += (double)node->used_memory;
    }
    const struct loss *losses = state->losses->items;
    for (size_t i = 0; i < state->losses->count && i < RS_STEP_CAUSES; i++) {
        COPY_TEXT(note->losses[i].cause, rs_string(losses[i].cause));
        note->losses[i].cores = losses[i].cores;
    }
    if (rs_findings(job)->count)
        COPY_TEXT(note->finding, rs_string(losses->cause));
    rs_steps_add(rs_string(state->slurm_job), note);
}

static void judge(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    list_nodes(state, job);
    find_causes(state, job);
    struct rs_table *table =
        RS_JOB_TABLE(job, "allocation", "a node's cores and memory, and their use", node_columns);
    RS_EACH (state->nodes, struct node, node)
        rs_table_append(table, node);
    table = RS_JOB_TABLE(job, "losses", "a cause for which used cores were lost", loss_columns);
    RS_EACH (state->losses, struct loss, loss)
        rs_table_append(table, loss);
    if (state->slurm_job)
        leave_note(state, job);
}

static void release(void *state)
{
    free(((struct state *)state)->allocation.items);
}

const struct rs_stage rs_losses_stage = {sizeof(struct state), .begin = begin, .rank = add_rank,
                                         .judge = judge, .release = release};

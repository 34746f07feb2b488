#include "output/findings/late_hosts.h"

#include "base/command/memory.h"
#include "output/findings/cpu_waits.h"
#include "output/stages/placement/claims.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_HOSTS = 1000 }; /* of one finding; more are not late by a fault of theirs */

struct row {
    rs_text host;
    int32_t late_ranks, host_ranks;
    double late_time;
    rs_text kind, cause, function;
};

static const struct rs_column columns[] = {
    RS_TEXT_COLUMN(struct row, host, "the node's name"),
    RS_COLUMN(struct row, late_ranks, "", "how many of its ranks the finding blames"),
    RS_COLUMN(struct row, host_ranks, "", "how many ranks it has"),
    RS_COLUMN(struct row, late_time, "s", "how much longer than the other ranks its latest worked"),
    RS_TEXT_COLUMN(struct row, kind, "the finding's"),
    RS_TEXT_COLUMN(struct row, cause, "more_work, slow_core, cpu_wait, io or blocked; or empty"),
    RS_TEXT_COLUMN(struct row, function, "where most of the extra time went; empty if unknown"),
};

static const char *const causes[RS_CAUSES] = {
    [RS_CAUSE_MORE_WORK] = "more_work", [RS_CAUSE_SLOW_CORE] = "slow_core",
    [RS_CAUSE_CPU_WAIT] = "cpu_wait",   [RS_CAUSE_IO] = "io",
    [RS_CAUSE_BLOCKED] = "blocked",
};

static const double least_extra_wait = 0.1; /* of the run */

static int shortest_first(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* A shortage of CPUs silences the findings on late ranks. It is a node's own fault where other work
 * took its CPUs, for much longer than on the job's middle node. */
static void add_short_hosts(struct rs_table *table, const struct rs_job *job)
{
    const struct rs_tenant *tenants = rs_placement_tenants(job);
    struct rs_index hosts = {.value_size = sizeof(struct row)};
    for (size_t i = 0; i < job->rank_count; i++) {
        struct row *row = rs_index_at(&hosts, &job->ranks[i].host, sizeof(rs_text));
        row->host = job->ranks[i].host;
        row->host_ranks++;
        row->late_time = fmax(row->late_time, rs_cpu_wait_of(job, i).other);
    }
    struct row *rows = hosts.values;
    double *waits = rs_allocate(hosts.count, sizeof *waits);
    for (uint32_t i = 0; i < hosts.count; i++)
        waits[i] = rows[i].late_time;
    qsort(waits, hosts.count, sizeof *waits, shortest_first);
    double usual = waits[(hosts.count - 1) / 2];
    for (size_t i = 0; i < job->rank_count; i++) {
        const struct rs_tenant *tenant = &tenants[i];
        struct row *row = rs_index_find(&hosts, &job->ranks[i].host, sizeof(rs_text));
        row->late_ranks +=
            !tenant->crowded && tenant->node_threads <= tenant->node_cpus &&
            rs_is_substantial(job, rs_cpu_wait_of(job, i).other - usual, least_extra_wait);
    }
    for (uint32_t i = 0, written = 0; i < hosts.count && written < MOST_HOSTS; i++) {
        if (!rows[i].late_ranks)
            continue;
        rows[i].late_time -= usual;
        rows[i].kind = rs_intern("cpu_shortage");
        rows[i].cause = rs_intern(causes[RS_CAUSE_CPU_WAIT]);
        rs_table_append(table, &rows[i]);
        written++;
    }
    free(waits);
    rs_index_free(&hosts);
}

struct rs_table *rs_late_hosts_table(struct rs_job *job)
{
    struct rs_table *table =
        RS_JOB_TABLE(job, "late_hosts", "a node with ranks that a finding calls late", columns);
    if (rs_disturbance(job) > 0)
        add_short_hosts(table, job);
    return table;
}

void rs_late_hosts_add(struct rs_table *table, const struct rs_job *job,
                       const struct rs_laggards *set, const struct rs_finding *finding,
                       enum rs_cause cause)
{
    const double *work = rs_work(job)->seconds->items;
    struct rs_index hosts = {.value_size = sizeof(struct row)};
    for (size_t i = 0; i < job->rank_count; i++) {
        struct row *row = rs_index_at(&hosts, &job->ranks[i].host, sizeof(rs_text));
        row->host = job->ranks[i].host;
        row->host_ranks++;
        row->late_ranks += set->members[i];
        if (set->members[i])
            row->late_time = fmax(row->late_time, set->extra + work[i] - work[set->slowest]);
    }
    struct row *rows = hosts.values;
    for (uint32_t i = 0, written = 0; i < hosts.count && written < MOST_HOSTS; i++) {
        if (!rows[i].late_ranks)
            continue;
        rows[i].kind = rs_intern(finding->kind);
        rows[i].cause = rs_intern(causes[cause]);
        rows[i].function = finding->function;
        rs_table_append(table, &rows[i]);
        written++;
    }
    rs_index_free(&hosts);
}

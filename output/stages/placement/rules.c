#include "output/stages/placement/rules.h"

#include "base/command/print.h"
#include "output/findings/findings.h"
#include "output/stages/placement/advice.h"

#include <math.h>

/* Rules of thumb for what cannot be measured without hardware counters. */
static const double shared_core_loss = 0.3;   /* of CPU time, beside a busy sibling CPU */
static const double remote_memory_loss = 0.1; /* of CPU time, away from a thread's memory */
static const double migration_seconds = 1e-4; /* to refill a core's caches */

/* Below these, what was seen of a thread's CPUs is chance. */
static const double least_cpu_time = 0.5;
static const double least_migration_share = 0.02;

struct suspect {
    const struct rs_tenant *tenant;
    const struct rs_rank_brief *rank;
    const struct rs_topology *topology;
};

struct rule {
    const char *kind;
    /* The seconds that the rank lost, or a negative number if the rule does not apply to it. */
    double (*loss)(struct suspect suspect);
    void (*word)(struct rs_finding *finding, struct suspect worst, rs_text launcher);
};

static const char *plural(unsigned count)
{
    return count == 1 ? "" : "s";
}

static double shared_cores_loss(struct suspect suspect)
{
    bool has_siblings = suspect.topology->cpus > suspect.topology->cores;
    if (!suspect.tenant->crowded)
        return -1;
    if (suspect.tenant->wait_unknown) /* each of two threads waits while the other runs */
        return suspect.tenant->cpu_time;
    return fmax(suspect.tenant->cpu_wait_time,
                has_siblings ? shared_core_loss * suspect.tenant->cpu_time : 0);
}

static void word_shared_cores(struct rs_finding *finding, struct suspect worst, rs_text launcher)
{
    const struct rs_tenant *tenant = worst.tenant;
    finding->slows_ranks = true;
    finding->precedence = RS_SHORTAGE_PRECEDENCE;
    finding->evidence = rs_intern_format(
        "Shared cores: %s%s share cores while others are idle. On %s, rank %d has %u busy thread%s "
        "on CPU set %s and waited %s for a CPU, with %u core%s unused.",
        tenant->threads > 1 ? "the threads of " : "", rs_finding_name_ranks(&finding->ranks),
        rs_string(worst.rank->host), worst.rank->rank, tenant->threads, plural(tenant->threads),
        rs_string(worst.rank->cpuset),
        rs_show_seconds(tenant->wait_unknown ? NAN : tenant->cpu_wait_time).text,
        tenant->idle_cores, plural(tenant->idle_cores));
    finding->advice = rs_advise_binding(launcher, (int)tenant->threads, false);
}

static double unbound_ranks_loss(struct suspect suspect)
{
    const struct rs_tenant *tenant = suspect.tenant;
    if (tenant->node_is_full || tenant->crowded || tenant->cpu_time < least_cpu_time)
        return -1;
    double refills = fmin(tenant->migrations * migration_seconds, tenant->cpu_time);
    if (tenant->left_numa_node)
        return fmax(refills, remote_memory_loss * tenant->cpu_time);
    /* A thread that mostly sleeps, or competes with other jobs, is moved for its own good. */
    bool restless = refills >= least_migration_share * suspect.rank->wall_time &&
                    tenant->cpu_time >= 0.9 * suspect.rank->wall_time;
    return restless ? refills : -1;
}

static void word_unbound_ranks(struct rs_finding *finding, struct suspect worst, rs_text launcher)
{
    finding->evidence = rs_intern_format(
        "Unbound ranks: the kernel moved %s from core to core. On %s, rank %d is free to run on "
        "CPU "
        "set %s, and moved %s times%s. The cost is a rough estimate.",
        rs_finding_name_ranks(&finding->ranks), rs_string(worst.rank->host), worst.rank->rank,
        rs_string(worst.rank->cpuset), rs_show_count(fmax(1, worst.tenant->migrations)).text,
        worst.tenant->left_numa_node ? ", also away from the NUMA node of its memory" : "");
    finding->advice = rs_advise_binding(launcher, (int)worst.tenant->threads, true);
}

static double numa_span_loss(struct suspect suspect)
{
    const struct rs_tenant *tenant = suspect.tenant;
    bool applies = tenant->spans_numa_nodes && !tenant->node_is_full &&
                   tenant->cpu_time >= least_cpu_time && unbound_ranks_loss(suspect) < 0;
    return applies ? remote_memory_loss * tenant->cpu_time : -1;
}

static void word_numa_span(struct rs_finding *finding, struct suspect worst, rs_text launcher)
{
    const struct rs_topology *topology = worst.topology;
    int numa_nodes = topology->numa_nodes > 0 ? topology->numa_nodes : 1;
    finding->evidence = rs_intern_format(
        "Across NUMA nodes: the threads of %s run in more than one, so some reach shared data from "
        "afar. On %s, rank %d has %u busy threads on CPU set %s. The cost is a rough estimate.",
        rs_finding_name_ranks(&finding->ranks), rs_string(worst.rank->host), worst.rank->rank,
        worst.tenant->threads, rs_string(worst.rank->cpuset));
    finding->advice =
        rs_advise_rank_per_numa_node(launcher, numa_nodes, topology->cores / numa_nodes);
}

void rs_placement_judge(struct rs_job *job, const struct rs_claims *claims,
                        const struct rs_nodes *nodes, rs_text launcher)
{
    static const struct rule rules[] = {
        {"shared_cores", shared_cores_loss, word_shared_cores},
        {"unbound_ranks", unbound_ranks_loss, word_unbound_ranks},
        {"numa_span", numa_span_loss, word_numa_span},
    };
    for (const struct rule *rule = rules; rule < rules + RS_COUNT_OF(rules); rule++) {
        struct rs_finding finding = {.kind = rule->kind};
        struct suspect worst = {0};
        for (size_t i = 0; i < job->rank_count; i++) {
            const struct rs_tenant *tenant = (struct rs_tenant *)claims->tenants->items + i;
            struct suspect suspect = {tenant, &job->ranks[i],
                                      rs_nodes_topology(nodes, job->ranks[i].host)};
            double seconds = suspect.topology ? rule->loss(suspect) : -1;
            if (seconds < 0)
                continue;
            rs_ranges_add(&finding.ranks, suspect.rank->rank, suspect.rank->rank);
            if (!worst.topology || seconds > finding.seconds) {
                worst = suspect;
                finding.seconds = seconds;
            }
        }
        if (!worst.topology)
            continue;
        finding.seconds = fmin(finding.seconds, job->wall_time);
        rule->word(&finding, worst, launcher);
        rs_finding_add(job, &finding);
    }
}

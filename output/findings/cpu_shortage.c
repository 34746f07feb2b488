/* cpu_shortage: threads were ready to run and had no CPU. It is judged before the rules on the
 * code, because it passes for uneven work and for waiting. */
#include "base/command/print.h"
#include "output/findings/findings.h"
#include "output/stages/activities/activities.h"
#include "output/stages/placement/claims.h"

#include <math.h>

static const double least_share = 0.1;
static const double least_wait = 0.1; /* seconds: any start waits for a CPU a little */
/* Of the run: a wait so far beyond what the job's own threads explain has a second cause. */
static const double unexplained_share = 0.25;

static void begin(void *state, struct rs_job *job)
{
    static const struct rs_field fields[] = {{0, RS_DOUBLE, RS_MOST}};
    *(struct rs_totals **)state = RS_JOB_TOTALS(job, double, fields, RS_FOR_END);
}

/* Keeps the longest time in which one thread waited neither for a CPU nor for another thread. */
static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    size_t count;
    const struct rs_thread_times *threads = rs_activities_of_rank(job, &count);
    for (const struct rs_thread_times *thread = threads; thread < threads + count; thread++) {
        const double *times = thread->times;
        double own = times[RS_ACTIVITY_COMPUTE] + times[RS_ACTIVITY_IO] +
                     (thread->thread ? 0 : times[RS_ACTIVITY_BLOCKED] + times[RS_ACTIVITY_PAUSED]);
        rs_totals_add(*(struct rs_totals **)state, rank->rank, &own);
    }
}

struct shortage {
    struct rs_ranges ranks;
    double waited; /* by all of them */
    const struct rs_tenant *worst;
    rs_text host; /* the worst one's */
};

static void word(const struct rs_job *job, const struct shortage *shortage,
                 struct rs_finding *finding)
{
    const struct rs_tenant *worst = shortage->worst;
    double share = fmin(1, worst->cpu_wait_time / job->wall_time);
    const char *cause, *cure;
    if (worst->node_threads > worst->node_cpus) {
        double expected = 1 - (double)worst->node_cpus / worst->node_threads;
        cause = rs_string(rs_intern_format(
            "the job has %u %s for %u CPU%s%s", worst->node_threads,
            worst->threads > 1 ? "busy threads" : "ranks", worst->node_cpus,
            worst->node_cpus > 1 ? "s" : "",
            share > expected + unexplained_share ? ", and other work took a part of them" : ""));
        cure = worst->threads > 1 ? "fewer threads a rank (OMP_NUM_THREADS), fewer ranks a node, "
                                    "or more cores"
                                  : "no more ranks on a node than it has cores";
    } else {
        cause = "the job has a CPU for each busy thread, so other work took them";
        cure = "cores that nothing else uses (sbatch --exclusive), and in a container, a CPU "
               "quota that covers them";
    }
    finding->evidence =
        rs_intern_format("Too few CPUs: %s waited for a CPU %s%s of the time. On %s, %s. Without "
                         "those waits, the run would be about %s shorter.",
                         rs_finding_name_ranks(&shortage->ranks),
                         shortage->ranks.members > 1 ? "up to " : "", rs_show_percent(share).text,
                         rs_string(shortage->host), cause, rs_show_seconds(finding->seconds).text);
    finding->advice = rs_intern_format(
        "Try %s. Until then, the run is too disturbed to judge its balance and waiting.", cure);
}

static void note(struct rs_job *job, const struct rs_tenant *worst)
{
    bool own = worst->crowded || worst->node_threads > worst->node_cpus;
    rs_job_note(job, "cpu_shortage",
                rs_string(rs_intern_format(
                    "Ranks waited for a CPU up to %s of the time, as %s. That also shows as work "
                    "and as waiting.",
                    rs_show_percent(fmin(1, worst->cpu_wait_time / job->wall_time)).text,
                    own ? "there are more busy threads than cores for them"
                        : "other work took their cores")));
}

static void judge(void *state, struct rs_job *job)
{
    const struct rs_tenant *tenants = rs_placement_tenants(job), *worst = tenants;
    struct shortage shortage = {0};
    double waited = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        const struct rs_tenant *tenant = &tenants[i];
        double wait = tenant->cpu_wait_time;
        worst = wait > worst->cpu_wait_time ? tenant : worst;
        if (wait < least_wait || wait < least_share * job->wall_time)
            continue;
        waited += wait * fmax(1, tenant->threads);
        if (tenant->crowded) /* shared_cores has told why */
            continue;
        rs_ranges_add(&shortage.ranks, job->ranks[i].rank, job->ranks[i].rank);
        shortage.waited += wait;
        if (!shortage.worst || wait > shortage.worst->cpu_wait_time) {
            shortage.worst = tenant;
            shortage.host = job->ranks[i].host;
        }
    }
    /* Threads that need each other get on only while all have a CPU, so their waits can add up. */
    rs_explain_disturbance(job, fmin(job->wall_time, fmax(waited, worst->cpu_wait_time)));
    if (waited > 0)
        note(job, worst);
    if (!shortage.worst)
        return;
    double own = *(const double *)(*(struct rs_totals **)state)->items;
    double seconds =
        fmax(shortage.worst->cpu_wait_time, fmin(shortage.waited, job->wall_time - own));
    struct rs_finding finding = {.kind = "cpu_shortage",
                                 .ranks = shortage.ranks,
                                 .seconds = fmin(seconds, job->wall_time),
                                 .precedence = RS_SHORTAGE_PRECEDENCE};
    word(job, &shortage, &finding);
    rs_finding_add(job, &finding);
}

const struct rs_stage rs_cpu_shortage_stage = {sizeof(struct rs_totals *), .begin = begin,
                                               .rank = add_rank, .judge = judge};

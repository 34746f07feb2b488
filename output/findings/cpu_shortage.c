/* cpu_shortage: threads were ready to run and had no CPU. It is judged before the rules on the
 * code, because it passes for uneven work and for waiting. */
#include "base/command/print.h"
#include "base/formats/placement.h"
#include "output/findings/cpu_waits.h"
#include "output/findings/evidence.h"
#include "output/findings/losses.h"
#include "output/stages/activities/activities.h"
#include "output/stages/placement/claims.h"
#include "output/stages/roles/roles.h"

#include <math.h>

static const double least_share = 0.1;
static const double least_wait = 0.1; /* seconds: any start waits for a CPU a little */
/* Of the run: a wait so far beyond what the job's own threads explain has a second cause. */
static const double unexplained_share = 0.25;
/* Of the run: a listener that is in its calls for so long takes a CPU from the work. */
static const double spinning_share = 0.25;

/* A rank's seconds that no CPU would save it. */
struct need {
    float own;           /* of one thread: it waited neither for a CPU nor for another thread */
    float longest, work; /* of computing: by one thread, and by all */
    float asleep;        /* of its only thread, other than between polls */
};

struct state {
    struct rs_evidence listeners; /* their sites only */
    struct rs_list *needs;
};

static void begin(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    rs_evidence_begin(&state->listeners, job);
    state->needs = RS_JOB_LIST(job, struct need, RS_FOR_END);
}

/* Of a thread's CPU time. A pool's threads spin for each other by yielding, which the kernel
 * counts as its own, and there is none of that without the shortage. */
static double user_share(const struct rs_rank *rank, int32_t thread)
{
    double user = 0, system = 0;
    RS_VIEW_EACH (rank->view, RS_BLOCK_PLACE, struct rs_place_row, row)
        if (row->block.thread == thread) {
            user += (double)row->usage[RS_USAGE_USER_NS];
            system += (double)row->usage[RS_USAGE_SYSTEM_NS];
        }
    return system > 0 ? user / (user + system) : 1;
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    struct state *state = memory;
    double between_polls = 0, asleep = rs_main_thread_times(job)[RS_ACTIVITY_BLOCKED];
    for (const struct rs_call *call = rank->calls; call < rank->calls + rank->call_count; call++) {
        double spinning = rs_spinning_time(call);
        between_polls += spinning;
        asleep -= rs_time_between_polls(call);
        if (call->listens && call->time + spinning > spinning_share * rank->wall_time)
            rs_evidence_add(&state->listeners, call, call->time + spinning);
    }
    size_t count;
    const struct rs_thread_times *threads = rs_activities_of_rank(job, &count);
    double own = 0, longest = 0, work = 0;
    for (const struct rs_thread_times *thread = threads; thread < threads + count; thread++) {
        const double *times = thread->times;
        double away = thread->thread ? 0 : times[RS_ACTIVITY_BLOCKED] + times[RS_ACTIVITY_PAUSED];
        double compute = times[RS_ACTIVITY_COMPUTE];
        if (count > 1 && rs_is_noticeable(rank, compute))
            compute *= user_share(rank, thread->thread);
        own = fmax(own, compute + times[RS_ACTIVITY_IO] + away);
        longest = fmax(longest, compute);
        work += compute;
    }
    rs_list_add(state->needs, rank->rank,
                &(struct need){(float)own, (float)fmax(0, longest - between_polls),
                               (float)fmax(0, work - between_polls),
                               count == 1 ? (float)fmax(0, asleep) : 0});
}

struct shortage {
    struct rs_ranges ranks;
    double waited; /* by all of them */
    const struct rs_tenant *worst;
    double worst_wait;
    rs_text host;     /* the worst one's */
    double with_cpus; /* what a CPU for each thread would save */
    double with_same; /* what the advice would, on the CPUs that the job has */
};

static bool is_own_fault(const struct rs_tenant *tenant)
{
    return tenant->node_threads > tenant->node_cpus;
}

/* Waits save nothing where another thread computes or sleeps meanwhile, and fewer threads have the
 * same work to do. A thread cannot have computed for longer than it had a CPU. */
static void estimate(const struct state *state, const struct rs_job *job, struct shortage *shortage)
{
    const struct rs_tenant *tenants = rs_placement_tenants(job), *worst = shortage->worst;
    const struct need *needs = state->needs->items;
    double own = 0, longest = 0, node_work = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        own = fmax(own, needs[i].own);
        longest = fmax(longest, fminf(needs[i].longest, tenants[i].cpu_time) + needs[i].asleep);
        if (job->ranks[i].host == shortage->host)
            node_work += fmin(needs[i].work, (double)tenants[i].cpu_time * tenants[i].threads);
    }
    double waits = fmax(shortage->worst_wait, fmin(shortage->waited, job->wall_time - own));
    shortage->with_same = shortage->with_cpus = fmax(0, fmin(waits, job->wall_time - longest));
    if (is_own_fault(worst))
        shortage->with_same = fmax(
            0, fmin(shortage->with_cpus, job->wall_time - node_work / fmax(1, worst->node_cpus)));
}

static const char *describe_saving(const struct shortage *shortage)
{
    /* Beyond one rank's waits, it rests on the ranks having waited at different times. */
    const char *about = shortage->with_cpus > 1.25 * shortage->worst_wait ? "up to" : "about";
    struct rs_figure most = rs_show_seconds(shortage->with_cpus);
    if (shortage->with_same > 0.9 * shortage->with_cpus)
        return rs_string(rs_intern_format("Without those waits, the run would be %s %s shorter.",
                                          about, rs_show_seconds(shortage->with_same).text));
    return rs_string(rs_intern_format(
        "On the same CPUs, the work remains and the run would be about %s shorter. With a CPU for "
        "each, it would be %s %s shorter.",
        rs_show_seconds(shortage->with_same).text, about, most.text));
}

static void word(const struct state *state, const struct rs_job *job,
                 const struct shortage *shortage, struct rs_finding *finding)
{
    const struct rs_tenant *worst = shortage->worst;
    double share = fmin(1, worst->cpu_wait_time / job->wall_time);
    const char *cause, *cure;
    rs_text listener = 0;
    if (is_own_fault(worst)) {
        double expected = 1 - (double)worst->node_cpus / worst->node_threads;
        cause = rs_string(rs_intern_format(
            "the job has %u %s for %u CPU%s%s", worst->node_threads,
            worst->threads > 1 ? "busy threads" : "ranks", worst->node_cpus,
            worst->node_cpus > 1 ? "s" : "",
            share > expected + unexplained_share ? ", and other work took a part of them" : ""));
        cure = worst->threads > 1 ? "fewer threads a rank (OMP_NUM_THREADS), fewer ranks a node, "
                                    "or more cores"
                                  : "no more ranks on a node than it has cores";
        if (worst->threads > 1 && state->listeners.sites->count) {
            struct rs_site_sum top = rs_evidence_top(&state->listeners);
            finding->site = top.site;
            listener = rs_intern_format(
                " A thread that only waits for messages keeps a CPU busy in %s at %s.",
                rs_string(top.function), rs_work_name_site(job, top.site));
            cure = "letting that thread sleep between polls (MPI_Iprobe or MPI_Test), or leaving "
                   "it a core of its own";
        }
    } else {
        cause = "the job has a CPU for each busy thread, so other work took them";
        cure = "cores that nothing else uses (sbatch --exclusive), and in a container, a CPU "
               "quota that covers them";
    }
    finding->evidence = rs_intern_format(
        "Too few CPUs: %s waited for a CPU %s%s of the time. On %s, %s.%s %s",
        rs_finding_name_ranks(&shortage->ranks), shortage->ranks.members > 1 ? "up to " : "",
        rs_show_percent(share).text, rs_string(shortage->host), cause, rs_string(listener),
        describe_saving(shortage));
    finding->advice = rs_intern_format(
        "Try %s. Until then, the run is too disturbed to judge its balance and waiting.", cure);
}

static void note(struct rs_job *job, const struct rs_tenant *worst)
{
    bool own = worst->crowded || is_own_fault(worst);
    rs_job_note(job, "cpu_shortage",
                rs_string(rs_intern_format(
                    "Ranks waited for a CPU up to %s of the time, as %s. That also shows as work "
                    "and as waiting.",
                    rs_show_percent(fmin(1, worst->cpu_wait_time / job->wall_time)).text,
                    own ? "there are more busy threads than cores for them"
                        : "other work took their cores")));
}

/* A rank that only answers others is often woken, and delays the run only while they wait. */
static double harmful_wait(const struct rs_job *job, size_t position)
{
    const struct rs_roles *roles = rs_roles(job);
    double wait = rs_cpu_wait_of(job, position).other, others_wait = 0;
    if (!roles->items[roles->of[position]].serves)
        return wait;
    for (const struct rs_role *role = roles->items; role < roles->items + roles->count; role++)
        others_wait = role->serves ? others_wait : fmax(others_wait, job->wall_time - role->work);
    return fmin(wait, others_wait);
}

static void judge(void *state, struct rs_job *job)
{
    const struct rs_tenant *tenants = rs_placement_tenants(job), *worst = tenants;
    struct shortage shortage = {0};
    double waited = 0, longest = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        const struct rs_tenant *tenant = &tenants[i];
        double wait = harmful_wait(job, i);
        worst = wait > longest ? tenant : worst;
        longest = fmax(longest, wait);
        if (wait < least_wait || wait < least_share * job->wall_time)
            continue;
        waited += wait * fmax(1, tenant->threads);
        if (tenant->crowded) /* shared_cores has told why */
            continue;
        rs_ranges_add(&shortage.ranks, job->ranks[i].rank, job->ranks[i].rank);
        shortage.waited += wait;
        if (wait > shortage.worst_wait) {
            shortage.worst = tenant;
            shortage.worst_wait = wait;
            shortage.host = job->ranks[i].host;
        }
    }
    /* Threads that need each other get on only while all have a CPU, so their waits can add up. */
    rs_explain_disturbance(job, fmin(job->wall_time, fmax(waited, longest)));
    if (waited > 0)
        note(job, worst);
    if (!shortage.worst)
        return;
    estimate(state, job, &shortage);
    if (!rs_is_substantial(job, shortage.with_cpus, least_share / 2)) {
        rs_ranges_free(&shortage.ranks);
        return;
    }
    struct rs_finding finding = {.kind = "cpu_shortage",
                                 .ranks = shortage.ranks,
                                 .seconds = shortage.with_same,
                                 .precedence = RS_SHORTAGE_PRECEDENCE};
    word(state, job, &shortage, &finding);
    rs_finding_add(job, &finding);
}

const struct rs_stage rs_cpu_shortage_stage = {sizeof(struct state), .begin = begin,
                                               .rank = add_rank, .judge = judge};

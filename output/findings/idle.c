/* memory_pressure and idle: no thread of a rank runs, and none is in MPI or a file call. */
#include "base/command/print.h"
#include "base/formats/placement.h"
#include "output/findings/evidence.h"
#include "output/findings/losses.h"
#include "output/stages/activities/activities.h"

#include <math.h>
#include <stdlib.h>

static const double least_idle_share = 0.20, least_idle = 0.25; /* of the run; seconds */
static const double least_paging_share = 0.05;
static const double slowest_fault = 0.01; /* seconds: a disk's seek */
/* Of the limit. Peaks count shared pages for each rank, so it takes harm as well to say more. */
static const double tight_memory = 0.8, full_memory = 0.9;

enum { FEWEST_FAULTS = 1000 };

struct sleeper {
    float idle, paging; /* the second is a part of the first */
    float faults;
};

/* The stretch between two calls that must hold most of a rank's sleep. */
struct stretch {
    rs_text site, function, region;
    double seconds;
};

struct state {
    struct rs_list *sleepers;
    struct rs_totals *stretches;
};

static void begin(void *memory, struct rs_job *job)
{
    static const struct rs_field fields[] = {
        RS_TEXT_FIELD(struct stretch, site, KEY), RS_TEXT_FIELD(struct stretch, function, KEY),
        RS_TEXT_FIELD(struct stretch, region, KEY), RS_FIELD(struct stretch, seconds, SUM)};
    struct state *state = memory;
    state->sleepers = RS_JOB_LIST(job, struct sleeper, RS_FOR_END);
    state->stretches = RS_JOB_TOTALS(job, struct stretch, fields, RS_FOR_END);
}

/* Its host sleeps while the device works, as it should. */
static bool drives_a_gpu(const struct rs_rank *rank)
{
    static const char *const drivers[] = {"libcuda",   "libamdhip",  "libhsa-runtime", "libze_",
                                          "libOpenCL", "libnvidia-", "libvulkan",      "libsycl"};
    RS_VIEW_EACH (rank->view, RS_BLOCK_MODULE, struct rs_module_block, module)
        for (size_t i = 0; i < RS_COUNT_OF(drivers); i++)
            if (strncmp(basename(module->path), drivers[i], strlen(drivers[i])) == 0)
                return true;
    return false;
}

/* At least this long, no thread had anything to do. */
static double all_asleep(const struct rs_job *job, const struct rs_rank *rank)
{
    size_t count;
    const struct rs_thread_times *threads = rs_activities_of_rank(job, &count);
    double asleep = rs_main_thread_times(job)[RS_ACTIVITY_BLOCKED];
    for (const struct rs_thread_times *thread = threads; thread < threads + count; thread++)
        if (thread->thread)
            asleep -= thread->life - thread->times[RS_ACTIVITY_BLOCKED] -
                      thread->times[RS_ACTIVITY_OPENMP] - thread->times[RS_ACTIVITY_PAUSED];
    /* A nap between polls is a wait for another rank. */
    for (const struct rs_call *call = rank->calls; call < rank->calls + rank->call_count; call++)
        asleep -= call->thread == 0 ? rs_time_between_polls(call) : 0;
    return fmax(0, asleep);
}

static void add_stretch(struct state *state, const struct rs_rank *rank, double idle)
{
    double awake = rank->work_time - idle;
    for (const struct rs_call *call = rank->calls; call < rank->calls + rank->call_count; call++)
        if (call->thread == 0 && call->time_before - awake > idle / 2)
            rs_totals_add(state->stretches, rank->rank,
                          &(struct stretch){call->place.site, call->function, call->region, idle});
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    struct state *state = memory;
    double asleep = all_asleep(job, rank), faults = 0;
    if (!rs_is_noticeable(rank, asleep))
        return;
    RS_VIEW_EACH (rank->view, RS_BLOCK_PLACE, struct rs_place_row, row)
        faults += (double)row->usage[RS_USAGE_MAJOR_FAULTS];
    double paging = faults >= FEWEST_FAULTS ? fmin(asleep, faults * slowest_fault) : 0;
    double idle = drives_a_gpu(rank) ? paging : asleep;
    rs_list_add(state->sleepers, rank->rank,
                &(struct sleeper){(float)idle, (float)paging, (float)faults});
    add_stretch(state, rank, idle);
}

static double most_faults(const struct state *state)
{
    double most = 0;
    RS_EACH (state->sleepers, struct sleeper, sleeper)
        most = fmax(most, sleeper->faults);
    return most;
}

static const char *describe_memory(const struct rs_node_usage *node)
{
    return rs_string(rs_intern_format(
        "on %s, the ranks' peaks add up to %s of the %s's %s", rs_string(node->host),
        rs_show_bytes((double)node->memory).text, rs_string(node->limited_by),
        rs_show_bytes((double)node->memory_limit).text));
}

static const char more_memory[] = "Try fewer ranks a node, more nodes, or more memory for the job "
                                  "(sbatch --mem).";

/* Leaves in `paging` the seconds that it has reported. */
static bool judge_paging(const struct state *state, struct rs_job *job, double *paging)
{
    const struct rs_node_usage *worst = NULL;
    double most = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        const struct rs_node_usage *node = paging[i] ? rs_usage_of(job, job->ranks[i].host) : NULL;
        if (!node || !(node->memory_share >= tight_memory))
            paging[i] = 0;
        if (paging[i] > most) {
            most = paging[i];
            worst = node;
        }
    }
    if (!worst || !rs_is_substantial(job, rs_saving(job, paging), least_paging_share)) {
        memset(paging, 0, job->rank_count * sizeof *paging);
        return false;
    }
    rs_text evidence = rs_intern_format(
        "Too little memory: %s. Up to %s pages a rank had to come from disk, which took %s.",
        describe_memory(worst), rs_show_count(most_faults(state)).text,
        rs_losses_text(job, paging));
    rs_losses_report(job, paging,
                     (struct rs_finding){.kind = "memory_pressure",
                                         .evidence = evidence,
                                         .advice = rs_intern(more_memory)});
    rs_explain_work(job, paging);
    return true;
}

static void judge_kill(struct rs_job *job)
{
    struct rs_finding finding = {.kind = "memory_pressure", .advice = rs_intern(more_memory)};
    const struct rs_node_usage *worst = NULL;
    for (const struct rs_rank_brief *rank = job->ranks; rank < job->ranks + job->rank_count;
         rank++) {
        const struct rs_node_usage *node =
            strcmp(rs_string(rank->state), "killed") == 0 ? rs_usage_of(job, rank->host) : NULL;
        if (!node || !(node->memory_share >= full_memory))
            continue;
        rs_ranges_add(&finding.ranks, rank->rank, rank->rank);
        worst = worst && worst->memory_share >= node->memory_share ? worst : node;
    }
    if (!worst)
        return;
    finding.precedence = RS_FATAL_PRECEDENCE;
    finding.evidence =
        rs_intern_format("Too little memory may be why the job was killed (%s): %s.",
                         rs_finding_name_ranks(&finding.ranks), describe_memory(worst));
    rs_finding_add(job, &finding);
}

static const char *locate(const struct state *state, struct rs_job *job, struct rs_finding *finding,
                          double idle)
{
    RS_EACH (state->stretches, struct stretch, stretch)
        if (stretch->seconds > idle * (double)job->rank_count / 2) {
            finding->site = stretch->site;
            finding->region = stretch->region;
            return rs_string(rs_intern_format(" Most of that is before %s at %s.",
                                              rs_string(stretch->function),
                                              rs_work_name_site(job, stretch->site)));
        }
    return "";
}

/* Where only some ranks sleep, the others wait for them: that is for the rules on balance. */
static void judge_idle(const struct state *state, struct rs_job *job, double *idle)
{
    double mean = rs_mean(job, idle), seconds = fmin(mean, rs_saving(job, idle));
    struct rs_finding finding = {.kind = "idle", .seconds = seconds};
    if (seconds < least_idle ||
        !rs_is_substantial(job, seconds - rs_disturbance(job), least_idle_share))
        return;
    for (size_t i = 0; i < job->rank_count; i++)
        if (idle[i] >= mean / 2)
            rs_ranges_add(&finding.ranks, job->ranks[i].rank, job->ranks[i].rank);
    if (2 * finding.ranks.members <= job->rank_count) {
        rs_ranges_free(&finding.ranks);
        return;
    }
    finding.evidence = rs_intern_format(
        "Idle cores: for %s of the run (%s), no thread of %s is at work, in MPI or in a file "
        "call.%s",
        rs_show_seconds(seconds).text, rs_show_percent(seconds / job->wall_time).text,
        rs_finding_name_ranks(&finding.ranks), locate(state, job, &finding, mean));
    double faults = most_faults(state);
    finding.advice =
        faults >= FEWEST_FAULTS && faults * slowest_fault > seconds
            ? rs_intern_format("Try finding out why up to %s pages a rank had to come from disk: a "
                               "mapped file, or other work that fills the node's memory.",
                               rs_show_count(faults).text)
            : rs_intern("Try finding what the program waits for: a sleep, a pipe, a socket or a "
                        "lock. If it is a child process or a device, the work is there, and this "
                        "profile does not show it.");
    rs_finding_add(job, &finding);
}

static void judge(void *memory, struct rs_job *job)
{
    const struct state *state = memory;
    double *idle = rs_losses_new(job), *paging = rs_losses_new(job);
    rs_losses_add(job, idle, state->sleepers, offsetof(struct sleeper, idle));
    rs_losses_add(job, paging, state->sleepers, offsetof(struct sleeper, paging));
    if (!judge_paging(state, job, paging) && !job->complete)
        judge_kill(job);
    for (size_t i = 0; i < job->rank_count; i++)
        idle[i] -= paging[i];
    judge_idle(state, job, idle);
    free(idle);
    free(paging);
}

const struct rs_stage rs_idle_stage = {sizeof(struct state), .begin = begin, .rank = add_rank,
                                       .judge = judge};

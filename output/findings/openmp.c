/* openmp_serial and openmp_imbalance: a rank's threads idle while one of them works. */
#include "base/command/print.h"
#include "output/findings/evidence.h"
#include "output/findings/losses.h"
#include "output/stages/activities/activities.h"
#include "output/stages/openmp/constructs.h"
#include "output/stages/stacks/stacks.h"

#include <math.h>
#include <stdlib.h>

static const double least_serial_share = 0.15, least_uneven_share = 0.10;
static const double least_loss = 0.2;    /* seconds: starting a team takes some */
static const double least_lock_loss = 1; /* libraries set themselves up under a lock */
static const double least_share_kept = 0.1;

enum { FEWEST_ENTRIES = 10 }; /* of a region that is no set-up */

/* A rank's seconds. */
struct team {
    float serial; /* that the main thread computes alone */
    float uneven, locked;
    float threads;
};

struct serial_code {
    rs_text function, region;
    double seconds;
};

struct state {
    struct rs_list *teams;
    struct rs_totals *code, *code_of_rank;
};

static void begin(void *memory, struct rs_job *job)
{
    static const struct rs_field fields[] = {RS_TEXT_FIELD(struct serial_code, function, KEY),
                                             RS_TEXT_FIELD(struct serial_code, region, KEY),
                                             RS_FIELD(struct serial_code, seconds, SUM)};
    struct state *state = memory;
    state->teams = RS_JOB_LIST(job, struct team, RS_FOR_END);
    state->code = RS_JOB_TOTALS(job, struct serial_code, fields, RS_FOR_END);
    state->code_of_rank = RS_JOB_TOTALS(job, struct serial_code, fields, RS_FOR_THIS_NODE);
}

/* The innermost routine that is worth naming, or 0 if the stack is in a parallel region. */
static rs_text serial_function(const struct rs_stack *stack, const uint32_t *routines)
{
    rs_text function = 0;
    for (uint32_t i = 0; i < stack->depth; i++) {
        const struct rs_routine *routine = rs_routine(routines[i]);
        const char *module = rs_string(routine->module), *name = rs_string(routine->name);
        if (strstr(module, "omp.so") || strstr(module, "iomp5") || strstr(name, "._omp_fn") ||
            strstr(name, "omp_outlined"))
            return 0;
        if (!function && routine->is_named && !routine->in_c_library &&
            strncmp(module, "libm.", strlen("libm.")) != 0 && !strstr(module, "libmvec"))
            function = routine->name;
    }
    return function;
}

static void add_serial_code(struct state *state, const struct rs_job *job, int32_t rank,
                            double serial)
{
    const struct rs_samples *samples = &rs_stacks(job)->samples;
    rs_totals_clear(state->code_of_rank);
    for (const struct rs_stack *stack = samples->stacks; stack < samples->stacks + samples->count;
         stack++) {
        rs_text function = stack->thread == 0 && stack->activity == RS_ACTIVITY_COMPUTE
                               ? serial_function(stack, samples->routines + stack->first)
                               : 0;
        if (function)
            rs_totals_add(state->code_of_rank, rank,
                          &(struct serial_code){function, stack->region, stack->time});
    }
    RS_EACH (state->code_of_rank, struct serial_code, code)
        if (code->seconds >= least_share_kept * serial)
            rs_totals_add(state->code, rank, code);
}

/* Waiting at a lock also makes work look uneven. */
static double uneven_time(const struct rs_construct *construct)
{
    return fmin(construct->imbalance_time, construct->barrier_time) / fmax(1, construct->threads);
}

static double locked_time(const struct rs_construct *construct)
{
    return construct->lock_time / fmax(1, construct->threads);
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    struct state *state = memory;
    double parallel = 0, uneven = 0, locked = 0, threads = 0;
    RS_EACH (rs_constructs_of_rank(job), struct rs_construct, construct) {
        parallel += construct->threads > 1 ? construct->time : 0;
        uneven += uneven_time(construct);
        locked += locked_time(construct);
        threads = fmax(threads, construct->threads);
    }
    if (threads < 2)
        return;
    /* Of the main thread's time outside calls, what no region holds, and no other thread used. */
    const double *times = rs_main_thread_times(job);
    double serial = times[RS_ACTIVITY_COMPUTE] - fmax(0, parallel - times[RS_ACTIVITY_OPENMP]);
    size_t count;
    const struct rs_thread_times *all = rs_activities_of_rank(job, &count);
    for (const struct rs_thread_times *thread = all; thread < all + count; thread++)
        serial -= thread->thread && !thread->is_worker ? thread->times[RS_ACTIVITY_COMPUTE] : 0;
    serial = fmax(0, serial);
    rs_list_add(state->teams, rank->rank,
                &(struct team){(float)serial, (float)uneven, (float)locked, (float)threads});
    if (serial >= least_serial_share * rank->wall_time)
        add_serial_code(state, job, rank->rank, serial);
}

static bool is_worth(const struct rs_job *job, const double *losses, double least, double share)
{
    double sure = rs_saving(job, losses) - rs_disturbance(job);
    return sure >= least && rs_is_substantial(job, sure, share);
}

/* Such as " at app.c:33 in solve". */
static const char *name_construct(const struct rs_construct *construct)
{
    const char *site = rs_string(construct->site);
    bool shows_site = !construct->caller || !rs_site_is_address(construct->site);
    return rs_string(rs_intern_format("%s%s%s%s", shows_site ? " at " : "", shows_site ? site : "",
                                      construct->caller ? " in " : "",
                                      rs_string(construct->caller)));
}

/* One that has a single thread, and accounts for so many seconds of a rank; or NULL. A longer one
 * is nested in a team. */
static const struct rs_construct *lone_construct(const struct rs_job *job, double seconds)
{
    RS_EACH (rs_constructs_of_job(job), struct rs_construct, construct)
        if (construct->threads == 1 && construct->spread.max > seconds / 2 &&
            construct->spread.max < 1.25 * seconds)
            return construct;
    return NULL;
}

static void report_serial(const struct state *state, struct rs_job *job, const double *serial,
                          const double *saved, double threads)
{
    struct serial_code top = {0};
    RS_EACH (state->code, struct serial_code, code)
        top = code->seconds > top.seconds ? *code : top;
    const struct rs_construct *lone = lone_construct(job, rs_largest(job, serial));
    struct rs_finding finding = {.kind = "openmp_serial",
                                 .function = lone ? lone->caller : top.function,
                                 .site = lone ? lone->site : 0,
                                 .region = lone ? 0 : top.region};
    finding.evidence = rs_intern_format(
        "Serial code %s OpenMP's regions: one thread computes alone for %s%s%s. Shared among %.0f "
        "threads, it would take %s less.",
        lone ? "in" : "between", rs_losses_text(job, serial),
        lone           ? ", mostly in the region"
        : top.function ? ", above all in "
                       : "",
        lone ? name_construct(lone) : rs_string(top.function), threads,
        rs_show_seconds(rs_largest(job, saved)).text);
    finding.advice = rs_intern(
        lone ? "Try finding why it gets one thread: an if or num_threads clause, or a call of "
               "omp_set_num_threads."
             : "Try making that code parallel, or more ranks with fewer threads each.");
    rs_losses_report(job, saved, finding);
}

static void judge_serial(const struct state *state, struct rs_job *job)
{
    double *serial = rs_losses_new(job), *saved = rs_losses_new(job), most_threads = 0;
    rs_losses_add(job, serial, state->teams, offsetof(struct team, serial));
    rs_losses_add(job, saved, state->teams, offsetof(struct team, threads));
    for (size_t i = 0; i < job->rank_count; i++) {
        const struct rs_node_usage *node = saved[i] ? rs_usage_of(job, job->ranks[i].host) : NULL;
        /* Threads for which there are no cores would gain nothing. */
        double threads = fmax(
            1, node && node->cores ? fmin(saved[i], (double)node->cores / node->ranks) : saved[i]);
        serial[i] = fmax(0, serial[i] - rs_explained_work(job)[i]);
        saved[i] = serial[i] * (1 - 1 / threads);
        most_threads = fmax(most_threads, threads);
    }
    if (is_worth(job, saved, least_loss, least_serial_share))
        report_serial(state, job, serial, saved, most_threads);
    free(serial);
    free(saved);
}

static void judge_constructs(struct rs_job *job, const double *losses, bool at_locks)
{
    double (*time_of)(const struct rs_construct *) = at_locks ? locked_time : uneven_time;
    const struct rs_construct *top = rs_constructs_of_job(job)->items;
    double all = 0;
    RS_EACH (rs_constructs_of_job(job), struct rs_construct, construct) {
        all += time_of(construct);
        top = time_of(construct) > time_of(top) ? construct : top;
    }
    bool may_set_up = at_locks && top->count < FEWEST_ENTRIES * (uint64_t)top->spread.ranks;
    if (!is_worth(job, losses, may_set_up ? least_lock_loss : least_loss, least_uneven_share))
        return;
    rs_text evidence = rs_intern_format(
        "%s: waiting %s takes the average thread %s. %.0f%% of that is in the parallel "
        "region%s.",
        at_locks ? "OpenMP's threads take turns" : "Uneven work among OpenMP's threads",
        at_locks ? "for locks and critical sections" : "for the busiest",
        rs_losses_text(job, losses), 100 * time_of(top) / all, name_construct(top));
    rs_text advice = rs_intern(
        at_locks
            ? "Try a reduction, atomics or a copy for each thread in place of the lock."
            : "Try schedule(dynamic) or schedule(guided) if iterations differ in cost, collapse "
              "if they are few, and less work in single or master sections.");
    rs_losses_report(job, losses,
                     (struct rs_finding){.kind = "openmp_imbalance",
                                         .site = top->site,
                                         .function = top->caller,
                                         .evidence = evidence,
                                         .advice = advice});
}

static void judge(void *memory, struct rs_job *job)
{
    const struct state *state = memory;
    if (!state->teams->count)
        return;
    judge_serial(state, job);
    double *uneven = rs_losses_new(job), *locked = rs_losses_new(job);
    rs_losses_add(job, uneven, state->teams, offsetof(struct team, uneven));
    rs_losses_add(job, locked, state->teams, offsetof(struct team, locked));
    judge_constructs(job, uneven, false);
    judge_constructs(job, locked, true);
    free(uneven);
    free(locked);
}

const struct rs_stage rs_openmp_rules_stage = {sizeof(struct state), .begin = begin,
                                               .rank = add_rank, .judge = judge};

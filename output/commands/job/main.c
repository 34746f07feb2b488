/* rankscope-job: collects what a Slurm job's runs leave behind, for the guard and for the plugin.
 *
 *     guard              see guard.h
 *     stand-by           the guard's task on each node
 *     hand-in STEP       on a node, after a step's last task there
 *     finish-step STEP   beside srun, after its step
 *     finish             after the batch script; it also prints the verdict */
#include "base/command/print.h"
#include "base/command/slurm.h"
#include "output/commands/job/components.h"
#include "output/commands/job/controller.h"
#include "output/commands/job/guard.h"
#include "output/commands/job/verdict.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* In seconds. Ranks that outlive the grace have caught SIGTERM, and may go on until SIGKILL. */
static const double GRACE = 1, STRAY_STEP_LIMIT = 3, WAIT_LIMIT = 20, KILL_MARGIN = 2;

static const char if_no_profile[] = "the job is ending. If no profile follows";

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Looks often at first and seldom later, to spare the controller and the file system. */
static void pause_since(double start)
{
    double seconds = 0.05 + (now() - start) / 4;
    usleep((useconds_t)(1e6 * (seconds < 0.9 ? seconds : 0.9)));
}

/* Hands in the node's runs as they end. What still lives after the grace is copied; then we leave,
 * or stay to see whether it ends after all. */
static void empty_spool(struct rs_staging *staging, const char *step, bool stay)
{
    double start = now();
    for (bool copied = false; stay || !copied; pause_since(start)) {
        bool copy = !copied && now() - start >= GRACE;
        if (!rs_staging_hand_in(staging, step, copy).live_runs)
            return;
        copied |= copy;
    }
}

static void stand_by(struct rs_staging *staging)
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGURG);
    puts(RS_GUARD_READY);
    fflush(stdout);
    int signal_number = 0;
    sigwait(&awaited, &signal_number);
    if (signal_number == SIGTERM && rs_staging_hand_in(staging, NULL, false).has_first_rank)
        rs_staging_tell_command(staging, if_no_profile);
    empty_spool(staging, NULL, true);
}

static double patience(bool ending, struct rs_steps steps)
{
    if (!ending)
        return steps.others ? STRAY_STEP_LIMIT : WAIT_LIMIT;
    double before_kill = rs_controller_kill_wait() - KILL_MARGIN;
    return before_kill < WAIT_LIMIT ? before_kill : WAIT_LIMIT;
}

/* Every node has handed in once its steps have ended. False if they do not in time. */
static bool await_steps(struct rs_staging *staging)
{
    double start = now();
    struct rs_spool_census census = rs_staging_hand_in(staging, NULL, false);
    struct rs_steps steps = rs_controller_steps(true);
    if (!steps.guards && !steps.others && !census.live_runs)
        return true;
    bool ending = rs_controller_job_is_ending();
    bool told = !ending || steps.guards; /* a guard tells it itself */
    double limit = patience(ending, steps);
    for (bool copied = false; steps.guards || steps.others || census.live_runs;) {
        if (!told && (census.runs || access(staging->directory, F_OK) == 0)) {
            rs_staging_tell_command(staging, if_no_profile);
            told = true;
        }
        if (now() - start > (steps.guards || steps.others ? limit : 2 * GRACE))
            return false;
        pause_since(start);
        steps = rs_controller_steps(false);
        bool copy = !copied && now() - start >= GRACE;
        census = rs_staging_hand_in(staging, NULL, copy);
        copied |= copy;
    }
    return true;
}

static void merge(const struct rs_staging *staging, enum rs_staged_choice choice, const char *step)
{
    if (rs_staging_merge(staging, choice, step))
        rs_staging_tell_command(staging, "some records are not in a profile yet. After the job");
}

static void print_verdict(const char *job)
{
    size_t count;
    struct rs_step_note *notes = rs_steps_take(job, &count);
    rs_verdict_print(job, notes, count, stderr);
    free(notes);
}

int main(int argc, char **argv)
{
    const char *task = argc > 1 ? argv[1] : "";
    const char *step = argc > 2 ? argv[2] : NULL;
    const char *job = rs_components_leader();
    if (!job || !rs_slurm_is_job_id(job)) {
        rs_complain("there is no Slurm job to guard: SLURM_JOB_ID is not set");
        return 0;
    }
    signal(SIGXFSZ, SIG_IGN);
    static struct rs_staging staging;
    rs_staging_begin(&staging, job);
    if (strcmp(task, "guard") == 0) {
        rs_guard_start(&staging);
        return 0;
    }

    /* Slurm sends SIGTERM more than once, and the user's --signal to every step. */
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, strcmp(task, "stand-by") == 0 ? SIGKILL : SIGINT);
    sigprocmask(SIG_BLOCK, &all, NULL);
    if (strcmp(task, "stand-by") == 0) {
        stand_by(&staging);
    } else if (strcmp(task, "hand-in") == 0 && step) {
        empty_spool(&staging, step, false);
    } else if (strcmp(task, "finish-step") == 0 && step) {
        merge(&staging, RS_STAGED_STEP, step);
    } else if (strcmp(task, "finish") == 0) {
        merge(&staging, await_steps(&staging) ? RS_STAGED_ALL : RS_STAGED_WHOLE, NULL);
        print_verdict(job);
    } else {
        rs_complain("rankscope-job is for rankscope-run --guard and the Slurm plugin to run");
        return 2;
    }
    return 0;
}

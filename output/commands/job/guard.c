#include "output/commands/job/guard.h"

#include "base/command/child.h"
#include "base/command/memory.h"
#include "base/command/print.h"
#include "base/command/slurm.h"
#include "base/settings.h"
#include "output/commands/job/components.h"
#include "output/commands/job/controller.h"

#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { START_SECONDS = 30, LEAST_KILL_WAIT = 3 };

/* Bash runs its exit trap as soon as SIGTERM comes, even while it waits for srun; other shells
 * have to be told to exit. An earlier exit trap follows ours, and sees the script's own status.
 * It also works with its lines joined, as they are if the user leaves out the quotes. */
static const char exit_trap[] =
    "rankscope_finish() { set -- $?; trap '' TERM; %s finish || :; return $1; };\n"
    "if [ -n \"${BASH_VERSION-}\" ]; then\n"
    "    rankscope_chain() { trap \"rankscope_finish && :; ${3-}\" EXIT; };\n"
    "    eval \"rankscope_chain $(trap -p EXIT)\";\n"
    "else\n"
    "    trap rankscope_finish EXIT;\n"
    "    trap 'exit 143' TERM;\n"
    "fi\n";

static void interrupt(int signal_number)
{
    (void)signal_number;
}

static bool await_tasks(FILE *output, long awaited)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt}, NULL);
    alarm(START_SECONDS);
    for (char line[256]; awaited > 0 && fgets(line, sizeof line, output);)
        awaited -= strstr(line, RS_GUARD_READY) != NULL;
    alarm(0);
    return awaited <= 0;
}

static bool start_step(const char *job, const char *helper)
{
    struct rs_arguments command = {0};
    struct rs_child srun;
    long tasks = rs_slurm_launcher(job, RS_GUARD_STEP, &command);
    rs_arguments_extend(&command, (const char *[]){helper, "stand-by", NULL});
    bool started = tasks && rs_child_start(&srun, command.items, RS_CHILD_OWN_SESSION);
    rs_arguments_free(&command);
    if (!started)
        return false;
    bool ready = await_tasks(srun.output, tasks);
    if (!ready)
        kill(srun.pid, SIGTERM);
    fclose(srun.output);
    return ready;
}

static void tell_how_to_gather(const char *job, const char *reason)
{
    char *nodes = rs_components_join("SLURM_JOB_NODELIST");
    char *program = rs_format("%s/bin/rankscope-collect", rs_own_prefix());
    char *quoted = rs_shell_quote(program);
    rs_complain("%s. If the job is killed, run: %s --job %s --via 'srun -w \"%s\"'", reason, quoted,
                job, nodes ? nodes : "NODES");
    free(quoted);
    free(program);
    free(nodes);
}

static void print_export(const char *variable, const char *value)
{
    char *quoted = rs_shell_quote(value);
    printf("export %s=%s;\n", variable, quoted);
    free(quoted);
}

static void print_exports(const char *job)
{
    for (enum rs_setting setting = 0; setting < RS_SETTINGS; setting++) {
        const char *variable = rs_setting_info[setting].variable;
        if (getenv(variable))
            print_export(variable, getenv(variable));
    }
    char *steps = rs_slurm_new_steps_file(job);
    if (!rs_slurm_steps_file(job)) /* the plugin's may have notes already */
        print_export(RS_STEPS_VARIABLE, steps);
    free(steps);
}

void rs_guard_start(const struct rs_staging *staging)
{
    /* The script may change its directory later. */
    char *directory = rs_format("%s", staging->directory);
    setenv("RANKSCOPE_STAGING", dirname(directory), true);
    free(directory);

    char *helper = rs_format("%s/lib/rankscope/rankscope-job", rs_own_prefix());
    if (!start_step(staging->job, helper))
        tell_how_to_gather(staging->job, "the guard's step did not start");
    else if (rs_controller_kill_wait() < LEAST_KILL_WAIT)
        tell_how_to_gather(staging->job, "this cluster's KillWait leaves no time to collect");
    print_exports(staging->job);
    char *quoted = rs_shell_quote(helper);
    printf(exit_trap, quoted);
    free(quoted);
    free(helper);
}

#include "output/commands/job/controller.h"

#include "base/command/arguments.h"
#include "base/command/child.h"
#include "base/command/memory.h"
#include "output/commands/job/components.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_KILL_WAIT = 30 };

/* The lines of squeue's answer. An array's last task has the id of the whole array. */
static struct rs_arguments ask_squeue(const char *subject, const char *format)
{
    const char *array = getenv("SLURM_ARRAY_JOB_ID");
    const char *task = getenv("SLURM_ARRAY_TASK_ID");
    char *components = rs_components_join("SLURM_JOB_ID");
    char *job =
        array && task ? rs_format("--jobs=%s_%s", array, task) : rs_format("--jobs=%s", components);
    char *answer =
        rs_child_output((const char *[]){"squeue", "--noheader", subject, format, job, NULL});
    struct rs_arguments lines = {0};
    rs_arguments_split(&lines, answer ? answer : "", "\n");
    free(answer);
    free(job);
    free(components);
    return lines;
}

struct rs_steps rs_controller_steps(bool dismiss_guards)
{
    struct rs_steps steps = {0};
    struct rs_arguments lines = ask_squeue("--steps", "--format=%i %j");
    for (size_t i = 0; i < lines.count; i++) {
        char *name = (char *)lines.items[i];
        const char *id = strsep(&name, " ");
        const char *dot = strchr(id, '.');
        if (!name || !dot || !isdigit((unsigned char)dot[1]))
            continue;
        bool is_guard = strcmp(name, RS_GUARD_STEP) == 0;
        steps.guards += is_guard;
        steps.others += !is_guard;
        if (is_guard && dismiss_guards)
            free(rs_child_output((const char *[]){"scancel", "--signal=URG", id, NULL}));
    }
    rs_arguments_free(&lines);
    return steps;
}

bool rs_controller_job_is_ending(void)
{
    struct rs_arguments lines = ask_squeue("--states=all", "--format=%A %T");
    bool ending = false;
    for (size_t i = 0; i < lines.count; i++) {
        char *state = (char *)lines.items[i];
        if (strcmp(strsep(&state, " "), rs_components_leader()) == 0 && state)
            ending = strcmp(state, "RUNNING") != 0;
    }
    rs_arguments_free(&lines);
    return ending;
}

int rs_controller_kill_wait(void)
{
    char *configuration = rs_child_output((const char *[]){"scontrol", "show", "config", NULL});
    const char *line = configuration ? strstr(configuration, "\nKillWait ") : NULL;
    const char *equals = line ? strchr(line, '=') : NULL;
    int seconds = equals ? (int)strtol(equals + 1, NULL, 10) : DEFAULT_KILL_WAIT;
    free(configuration);
    return seconds;
}

#include "base/command/slurm.h"

#include "base/command/child.h"
#include "base/command/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool rs_slurm_is_job_id(const char *text)
{
    static const char digits[] = "0123456789";
    size_t length = strspn(text, digits);
    if (length && text[length] == '_' && text[length + 1])
        length += 1 + strspn(text + length + 1, digits);
    return length && !text[length];
}

/* The job's own variables would shape the step as they shape the program's. */
static bool shapes_steps(const char *variable)
{
    if (strncmp(variable, "SLURM_CONF", 10) == 0 || strncmp(variable, "SLURM_JWT", 9) == 0)
        return false;
    return strncmp(variable, "SLURM_", 6) == 0 || strncmp(variable, "_SLURM_", 7) == 0 ||
           strncmp(variable, "SRUN_", 5) == 0;
}

enum { STATE, ID, NODES, NAME, FIELDS }; /* NAME is as in 12, 10_2, or 12+1 for a component */

static void add_srun(struct rs_arguments *command)
{
    rs_arguments_add(command, "env");
    for (char **variable = environ; *variable; variable++)
        if (shapes_steps(*variable))
            rs_arguments_add(command, "--unset=%.*s", (int)strcspn(*variable, "="), *variable);
    rs_arguments_extend(command, (const char *[]){"RANKSCOPE_ENABLE=off", "srun", NULL});
}

static void add_component(struct rs_arguments *command, const char **field, const char *step_name)
{
    rs_arguments_extend(command, (const char *[]){"--quiet", "--overlap", "--mem=0", "--mpi=none",
                                                  "--input=none", "--ntasks-per-node=1", NULL});
    const char *plus = strchr(field[NAME], '+');
    if (plus) {
        rs_arguments_add(command, "--jobid=%.*s", (int)(plus - field[NAME]), field[NAME]);
        rs_arguments_add(command, "--het-group=%s", plus + 1);
    } else {
        rs_arguments_add(command, "--jobid=%s", field[ID]);
    }
    rs_arguments_add(command, "--nodes=%s", field[NODES]);
    rs_arguments_add(command, "--ntasks=%s", field[NODES]);
    rs_arguments_add(command, "--job-name=%s", step_name);
}

long rs_slurm_launcher(const char *job, const char *step_name, struct rs_arguments *command)
{
    char *answer = rs_child_output((const char *[]){"squeue", "--noheader", "--sort=i",
                                                    "--format=%T %A %D %i", "--jobs", job, NULL});
    struct rs_arguments fields = {0};
    rs_arguments_split(&fields, answer ? answer : "", " \n");
    free(answer);
    long tasks = 0;
    for (size_t i = 0; i + FIELDS <= fields.count; i += FIELDS) {
        const char **field = &fields.items[i];
        /* An array's id is also that of its last task, and squeue then lists them all. */
        bool is_meant =
            fields.count == FIELDS || strcmp(field[ID], job) == 0 || strchr(field[NAME], '+');
        if (!is_meant || strcmp(field[STATE], "RUNNING") != 0)
            continue;
        if (tasks)
            rs_arguments_add(command, ":");
        else
            add_srun(command);
        add_component(command, field, step_name);
        tasks += strtol(field[NODES], NULL, 10);
    }
    rs_arguments_free(&fields);
    return tasks;
}

#define STEPS_NAME ".rankscope-%s.steps"

static char *staging_parent(void)
{
    const char *parent = getenv("RANKSCOPE_STAGING");
    if (!parent || !*parent)
        parent = ".";
    if (access(parent, W_OK | X_OK) != 0 && getenv("HOME"))
        parent = getenv("HOME");
    char *absolute = realpath(parent, NULL);
    return absolute ? absolute : rs_format("%s", parent);
}

char *rs_slurm_staging(const char *job)
{
    char *parent = staging_parent();
    char *staging = rs_format("%s/rankscope-%s.records", parent, job);
    free(parent);
    return staging;
}

char *rs_slurm_new_steps_file(const char *job)
{
    char *parent = staging_parent();
    char *path = rs_format("%s/" STEPS_NAME, parent, job);
    free(parent);
    return path;
}

const char *rs_slurm_steps_file(const char *job)
{
    const char *path = getenv(RS_STEPS_VARIABLE);
    char *name = rs_format(STEPS_NAME, job);
    bool is_own = path && strcmp(basename(path), name) == 0;
    free(name);
    return is_own ? path : NULL;
}

/* The Slurm plugin. On a node it runs as root, so it touches no file of the user's: it has
 * rankscope-setup (setup.c) do everything, as the user. Every hook reports success, since a failure
 * would end the job or drain the node. */
#include "base/steps_variable.h"
#include "batch/slurm/as_user.h"
#include "batch/slurm/namespace.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#pragma GCC visibility push(default)
#include <slurm/slurm.h>
#include <slurm/spank.h>
SPANK_PLUGIN(rankscope, 1)
#pragma GCC visibility pop

/* Slurm drains a node whose step takes UnkillableStepTimeout, by default 60 s, to end. */
enum { SETUP_SECONDS = 20, COLLECT_SECONDS = 40 };
enum { WORD_LIMIT = 256, ENVIRONMENT_BYTES = 1 << 18, STATUS_BAD_OPTION = 2 };

static char helper[PATH_MAX + 32];
static char *option;  /* the value of --rankscope; NULL without it */
static bool profiled; /* on a node: whether the step was set up */
static uint32_t tasks_ended;
static int namespace = -1;
static char daemon_directory[32];
static char step[16]; /* in srun, once it has started one */

struct site {
    int count;
    char **arguments;
};

static void find_helper(void)
{
    Dl_info self;
    char path[PATH_MAX];
    if (!dladdr(helper, &self) || !realpath(self.dli_fname, path))
        return;
    *strrchr(path, '/') = '\0';
    snprintf(helper, sizeof helper, "%s/rankscope-setup", path);
}

static bool find_user(spank_t spank, struct rs_user *user, char ***environment)
{
    return spank_get_item(spank, S_JOB_UID, &user->uid) == ESPANK_SUCCESS &&
           spank_get_item(spank, S_JOB_GID, &user->gid) == ESPANK_SUCCESS &&
           spank_get_item(spank, S_JOB_SUPPLEMENTARY_GIDS, &user->groups, &user->group_count) ==
               ESPANK_SUCCESS &&
           spank_get_item(spank, S_JOB_ENV, environment) == ESPANK_SUCCESS;
}

/* The caller fills in the errand's limit and output. */
static int run_helper(spank_t spank, struct site site, const char *task, char *const rest[],
                      struct rs_errand *errand)
{
    const char *words[WORD_LIMIT + 2] = {helper, task, option ? option : ""};
    int count = 3;
    for (int i = 0; i < site.count && count < WORD_LIMIT; i++)
        words[count++] = site.arguments[i];
    words[count++] = "--";
    for (; *rest && count < WORD_LIMIT; rest++)
        words[count++] = *rest;

    struct rs_user user = {.namespace = namespace, .directory_link = daemon_directory};
    char **environment = environ;
    bool remote = spank_remote(spank) == 1;
    if (remote && !find_user(spank, &user, &environment))
        return RS_ERRAND_FAILED;
    struct rs_errand own = *errand;
    own.arguments = words;
    own.environment = environment;
    own.user = remote ? &user : NULL;
    int status = rs_errand_run(&own);
    errand->length = own.length;
    return status;
}

static int take_option(int number, const char *value, int remote)
{
    (void)number;
    free(option);
    /* That is how a missing value comes back from Slurm's own variables. */
    option = strdup(value && *value && strcmp(value, "(null)") != 0 ? value : "on");
    if (remote || !option)
        return 0;
    struct rs_errand check = {.arguments = (const char *[]){helper, "check", option, NULL},
                              .environment = environ,
                              .seconds = SETUP_SECONDS};
    return rs_errand_run(&check) == STATUS_BAD_OPTION ? -1 : 0;
}

int slurm_spank_init(spank_t spank, int count, char **arguments)
{
    (void)count;
    (void)arguments;
    static struct spank_option flag = {
        .name = "rankscope",
        .arginfo = "[settings]",
        .usage = "profile MPI programs; settings such as events=default,pin=core, or off",
        .has_arg = 2,
        .cb = take_option,
    };
    find_helper();
    spank_option_register(spank, &flag);
    if (spank_remote(spank) == 1) {
        rs_namespace_expect();
        snprintf(daemon_directory, sizeof daemon_directory, "/proc/%d/cwd", getpid());
    }
    return ESPANK_SUCCESS;
}

/* A quick test that spares other steps the helper, which has the last word. */
static bool may_be_profiled(spank_t spank, struct site site)
{
    for (int i = 0; i < site.count; i++)
        if (strncasecmp(site.arguments[i], "default=", strlen("default=")) == 0)
            return true;
    char value[PATH_MAX];
    if (spank_remote(spank) == 1)
        return option ||
               spank_getenv(spank, "RANKSCOPE_STAGING", value, sizeof value) == ESPANK_SUCCESS;
    return option || getenv("RANKSCOPE_STAGING");
}

/* The helper's output is the user's word, so it goes nowhere but into the user's environment. */
static void change_environment(spank_t spank, char *changes, size_t length)
{
    for (char *change = changes, *next; change < changes + length; change = next) {
        next = change + strlen(change) + 1;
        char *value = change;
        const char *name = strsep(&value, "=");
        if (strncmp(name, "RANKSCOPE_", strlen("RANKSCOPE_")) != 0 &&
            strcmp(name, "LD_PRELOAD") != 0 && strcmp(name, "LD_LIBRARY_PATH") != 0 &&
            strcmp(name, "ASAN_OPTIONS") != 0 && strcmp(name, RS_STEPS_VARIABLE) != 0)
            continue;
        if (value)
            spank_setenv(spank, name, value, true);
        else
            spank_unsetenv(spank, name);
        profiled = true;
    }
}

int slurm_spank_user_init(spank_t spank, int count, char **arguments)
{
    struct site site = {count, arguments};
    int command_length;
    char **command;
    if (!may_be_profiled(spank, site) ||
        spank_get_item(spank, S_JOB_ARGV, &command_length, &command) != ESPANK_SUCCESS)
        return ESPANK_SUCCESS;
    struct rs_errand errand = {.seconds = SETUP_SECONDS,
                               .output = calloc(ENVIRONMENT_BYTES + 1, 1),
                               .capacity = ENVIRONMENT_BYTES};
    uint32_t node = 0, step_id = 0;
    spank_get_item(spank, S_JOB_NODEID, &node);
    spank_get_item(spank, S_JOB_STEPID, &step_id);
    const char *task = node ? "quiet-environment" : "environment";
    if (step_id == SLURM_BATCH_SCRIPT)
        task = "script-environment";
    if (errand.output && run_helper(spank, site, task, command, &errand) == 0)
        change_environment(spank, errand.output, errand.length);
    else
        slurm_error("rankscope: %s failed; the step runs unprofiled", helper);
    free(errand.output);
    return ESPANK_SUCCESS;
}

int slurm_spank_task_init_privileged(spank_t spank, int count, char **arguments)
{
    (void)count;
    (void)arguments;
    int task = 0;
    spank_get_item(spank, S_TASK_ID, &task);
    if (profiled && task == 0)
        rs_namespace_hand_over();
    return ESPANK_SUCCESS;
}

int slurm_spank_task_exit(spank_t spank, int count, char **arguments)
{
    uint32_t tasks = 1, job = 0, step_id = SLURM_BATCH_SCRIPT;
    spank_get_item(spank, S_JOB_LOCAL_TASK_COUNT, &tasks);
    spank_get_item(spank, S_JOB_ID, &job);
    spank_get_item(spank, S_JOB_STEPID, &step_id);
    int ending = 0;
    spank_get_item(spank, S_TASK_EXIT_STATUS, &ending);
    /* A killed script takes its srun with it, before that has merged a step that had the option. */
    if (!profiled && step_id == SLURM_BATCH_SCRIPT && WIFSIGNALED(ending)) {
        take_option(0, "on", true);
        profiled = true;
    }
    if (!profiled || ++tasks_ended != tasks)
        return ESPANK_SUCCESS;
    snprintf(step, sizeof step, "%u", step_id);
    char *task[] = {step_id == SLURM_BATCH_SCRIPT ? "finish" : "hand-in", step, NULL};
    struct rs_errand errand = {.seconds = COLLECT_SECONDS};
    namespace = rs_namespace_take();
    struct site site = {count, arguments};
    time_t start = time(NULL);
    int status = run_helper(spank, site, "collect", task, &errand);
    errand.seconds -= (int)(time(NULL) - start);
    /* Without cgroups, Slurm's SIGKILL to the step reaches our child too. */
    if (status == RS_ERRAND_FAILED && errand.seconds > 0)
        status = run_helper(spank, site, "collect", task, &errand);
    if (status == RS_ERRAND_LATE)
        slurm_error("rankscope: collecting took too long; run rankscope-collect --job %u", job);
    if (namespace >= 0)
        close(namespace);
    return ESPANK_SUCCESS;
}

int slurm_spank_local_user_init(spank_t spank, int count, char **arguments)
{
    uint32_t step_id;
    if (may_be_profiled(spank, (struct site){count, arguments}) &&
        spank_get_item(spank, S_JOB_STEPID, &step_id) == ESPANK_SUCCESS)
        snprintf(step, sizeof step, "%u", step_id);
    return ESPANK_SUCCESS;
}

int slurm_spank_exit(spank_t spank, int count, char **arguments)
{
    if (spank_context() == S_CTX_LOCAL && *step)
        run_helper(spank, (struct site){count, arguments}, "collect",
                   (char *[]){"finish-step", step, NULL}, &(struct rs_errand){0});
    return ESPANK_SUCCESS;
}

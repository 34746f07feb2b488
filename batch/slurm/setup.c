/* rankscope-setup: all the thinking of the Slurm plugin, which runs it as the job's user.
 *
 *     rankscope-setup environment OPTION SITE... -- COMMAND...
 *         prints what has to change in a step's environment: NAME=VALUE or NAME, each with a NUL
 *     rankscope-setup quiet-environment ...
 *         the same, leaving complaints about SITE to the step's first node
 *     rankscope-setup script-environment ...
 *         the same for a batch script, whose runs then leave notes for its verdict
 *     rankscope-setup collect OPTION SITE... -- ARGUMENT...
 *         becomes rankscope-job ARGUMENT..., if the step was profiled
 *     rankscope-setup check OPTION
 *         exits with 2 if the option is wrong
 *
 * OPTION is the value of --rankscope, or empty without it. SITE are plugstack.conf's arguments. */
#include "base/command/child.h"
#include "base/command/memory.h"
#include "base/command/slurm.h"
#include "batch/builds.h"
#include "batch/flags.h"
#include "batch/preload.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_on(const char *value)
{
    char problem[256];
    char *clean = rs_setting_clean(RS_SETTING_ENABLE, value, problem, sizeof problem);
    bool on = clean && strcmp(clean, "on") == 0;
    free(clean);
    return on;
}

/* The site's settings yield to the user's. Returns whether the site profiles by default. */
static bool apply_site(char **site, bool complain)
{
    static const char mode[] = "default=";
    bool by_default = false;
    for (; *site; site++) {
        const char *problem = NULL;
        if (strncasecmp(*site, mode, strlen(mode)) == 0) {
            char reason[256];
            char *clean =
                rs_setting_clean(RS_SETTING_ENABLE, *site + strlen(mode), reason, sizeof reason);
            problem = clean ? NULL : "default must be on or off";
            by_default = clean && is_on(clean);
            free(clean);
        } else {
            problem = rs_flag_apply_list(*site, false);
        }
        if (problem && complain)
            fprintf(stderr, "rankscope: in plugstack.conf: %s\n", problem);
    }
    return by_default;
}

/* Sets the step's settings, and tells whether it is to be profiled. */
static bool decide(const char *option, char **site, bool inherited, bool complain)
{
    bool by_default = apply_site(site, complain);
    if (*option) {
        setenv("RANKSCOPE_ENABLE", "on", true);
        rs_flag_apply_list(option, true);
    }
    const char *enable = getenv("RANKSCOPE_ENABLE");
    if (!(*option || by_default || inherited) || (enable && *enable && !is_on(enable)))
        return false;
    /* Nobody asked, so nobody has made sure that every rank can load the library. */
    if (!*option && !inherited)
        setenv("RANKSCOPE_TIMEOUT", "0", false);
    const char *submitted = getenv("SLURM_SUBMIT_DIR");
    setenv("RANKSCOPE_STAGING", submitted ? submitted : ".", false);
    return true;
}

/* The step's directory is ours as it starts, but not when it has ended. */
static void keep_staging_absolute(bool prepares, const char *given)
{
    char *absolute = prepares ? realpath(getenv("RANKSCOPE_STAGING"), NULL) : NULL;
    if (absolute || (!prepares && given))
        setenv("RANKSCOPE_STAGING", absolute ? absolute : given, true);
    free(absolute);
}

static void print_variable(const char *name)
{
    printf("%s%s%s%c", name, getenv(name) ? "=" : "", getenv(name) ? getenv(name) : "", '\0');
}

static void print_environment(void)
{
    for (enum rs_setting setting = 0; setting < RS_SETTINGS; setting++)
        print_variable(rs_setting_info[setting].variable);
    print_variable("LD_LIBRARY_PATH");
    print_variable("LD_PRELOAD");
    print_variable("ASAN_OPTIONS");
}

static void ask_for_notes(void)
{
    const char *job = getenv("SLURM_JOB_ID");
    if (!job || !rs_slurm_is_job_id(job))
        return;
    char *path = rs_slurm_new_steps_file(job);
    printf(RS_STEPS_VARIABLE "=%s%c", path, '\0');
    free(path);
}

static void preload(const char *const command[])
{
    char *prefix = rs_build_for_command(command);
    char *problem = rs_preload_add(prefix);
    if (problem)
        fprintf(stderr, "rankscope: %s\n", problem);
    free(problem);
    free(prefix);
}

static int check(const char *option)
{
    const char *problem = rs_flag_apply_list(option, true);
    if (problem)
        fprintf(stderr, "rankscope: --rankscope: %s\n", problem);
    return problem ? 2 : 0;
}

int main(int argc, char **argv)
{
    if (argc >= 3 && strcmp(argv[1], "check") == 0)
        return check(argv[2]);
    int divide = 3;
    while (divide < argc && strcmp(argv[divide], "--") != 0)
        divide++;
    if (divide >= argc) {
        fputs("rankscope: rankscope-setup is for the Slurm plugin to run\n", stderr);
        return 1;
    }
    argv[divide] = NULL;
    bool is_script = strcmp(argv[1], "script-environment") == 0;
    bool complain = is_script || strcmp(argv[1], "environment") == 0;
    bool prepares = complain || strcmp(argv[1], "quiet-environment") == 0;

    /* A step of a batch job that the plugin set up has both. */
    bool was_preloaded = rs_preload_remove();
    bool inherited = was_preloaded && getenv("RANKSCOPE_STAGING");
    const char *staging = getenv("RANKSCOPE_STAGING");
    bool profiled = decide(argv[2], argv + 3, inherited, complain);
    if (profiled)
        keep_staging_absolute(prepares, staging && *staging == '/' ? staging : NULL);
    if (prepares && profiled)
        preload((const char *const *)argv + divide + 1);
    if (prepares && (profiled || *argv[2]))
        print_environment();
    if (is_script && profiled)
        ask_for_notes();
    if (prepares || !profiled)
        return 0;
    argv[divide] = rs_format("%s/lib/rankscope/rankscope-job", rs_own_prefix());
    execv(argv[divide], argv + divide);
    perror(argv[divide]);
    return 1;
}

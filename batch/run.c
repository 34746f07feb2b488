/* rankscope-run: becomes a command, with the right build of the library preloaded. */
#include "base/command/child.h"
#include "base/command/memory.h"
#include "batch/builds.h"
#include "batch/flags.h"
#include "batch/preload.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* As env and timeout do, so that these stand apart from the command's own statuses. */
enum { STATUS_OURS = 125, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

enum action { RUN, HELP, VERSION, WHICH, LIST_EVENTS, GUARD, ACTIONS };

static const char *const action_flags[ACTIONS] = {
    [HELP] = "--help",   [VERSION] = "--version",         [WHICH] = "--which",
    [GUARD] = "--guard", [LIST_EVENTS] = "--list-events",
};

static const char usage[] =
    "Usage: rankscope-run [SETTING]... COMMAND [ARGUMENT]...\n"
    "Profile an MPI program. It goes after any launcher, or before one:\n"
    "\n"
    "  mpirun -n 4 rankscope-run ./app\n"
    "  srun rankscope-run --events=default --pin=core ./app\n"
    "  rankscope-run mpirun -n 4 python script.py\n"
    "\n"
    "Instead of running a command:\n"
    "  --which COMMAND   print the library that would be preloaded into it\n"
    "  --list-events     list the events that can be counted here\n"
    "  --guard           print shell code with which a Slurm batch script keeps its profile when\n"
    "                    the job is killed:  eval \"$(rankscope-run --guard)\"\n"
    "  -h, --help        show this help\n"
    "  --version         show the version\n"
    "\n"
    "Settings. Each is also a variable: --trace-start is RANKSCOPE_TRACE_START.\n";

static _Noreturn RS_PRINTF(2, 3) void fail(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "rankscope-run: %s\n", rs_format_list(format, arguments));
    va_end(arguments);
    exit(status);
}

/* Whether "--NAME NEXT" means "--NAME=NEXT". */
static bool takes_next(const char *name, const char *next)
{
    enum rs_setting setting = rs_flag_find(name, strlen(name));
    if (setting == RS_SETTINGS || !next)
        return false;
    enum rs_setting_type type = rs_setting_info[setting].type;
    if (type == RS_TYPE_SWITCH_OR_RATE && *next && !next[strspn(next, "0123456789")])
        return true;
    if (type == RS_TYPE_SWITCH || type == RS_TYPE_SWITCH_OR_RATE)
        return strcasecmp(next, "on") == 0 || strcasecmp(next, "off") == 0;
    return strncmp(next, "--", 2) != 0;
}

/* Returns how many words the setting took. */
static int take_setting(const char *const words[])
{
    const char *name = strcmp(words[0], "-o") == 0 ? "output" : words[0] + strspn(words[0], "-");
    bool two_words = takes_next(name, words[1]);
    char *flag = two_words ? rs_format("%s=%s", name, words[1]) : rs_format("%s", name);
    const char *problem = rs_flag_apply(flag, true);
    if (problem)
        fail(STATUS_OURS, "%s%s", problem,
             words[0][1] == '-' ? "" : ". A launcher's options go after the launcher's name");
    free(flag);
    return 1 + two_words;
}

/* Puts the settings into the environment, and returns the command that follows them. */
static const char *const *parse(const char *const *words, enum action *action)
{
    while (*words && **words == '-') {
        if (strcmp(*words, "--") == 0)
            return words + 1;
        enum action named = strcmp(*words, "-h") == 0 ? HELP : RUN;
        for (enum action each = HELP; each < ACTIONS; each++)
            if (strcmp(*words, action_flags[each]) == 0)
                named = each;
        if (named != RUN)
            *action = named;
        words += named == RUN ? take_setting(words) : 1;
    }
    return words;
}

static _Noreturn void become(const char *const command[])
{
    execvp(command[0], (char **)command);
    int error = errno;
    bool is_here = error == ENOENT && !strchr(command[0], '/') && access(command[0], X_OK) == 0;
    if (is_here) { /* srun and mpirun look in the current directory, so users leave out "./" */
        execv(command[0], (char **)command);
        error = errno;
    }
    fail(error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "cannot run %s: %s", command[0],
         strerror(error));
}

static _Noreturn void become_helper(const char *name, const char *first, const char *const rest[])
{
    struct rs_arguments helper = {0};
    rs_arguments_add(&helper, "%s/lib/rankscope/%s", rs_own_prefix(), name);
    rs_arguments_extend(&helper, (const char *[]){first, NULL});
    rs_arguments_extend(&helper, rest);
    become(helper.items);
}

static _Noreturn void run(const char *const command[])
{
    rs_preload_remove();
    char *problem = rs_preload_add(rs_build_for_command(command));
    if (problem)
        fail(STATUS_OURS, "%s", problem);
    struct rs_arguments forwarding = {0};
    rs_preload_forward(command, &forwarding);
    become(forwarding.items);
}

/* Whether our output goes to a terminal or to a job's output, where no shell will read it. */
static bool output_is_only_shown(void)
{
    struct stat output, errors;
    return isatty(STDOUT_FILENO) ||
           (fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
            S_ISREG(output.st_mode) && output.st_dev == errors.st_dev &&
            output.st_ino == errors.st_ino);
}

int main(int argc, char **argv)
{
    enum action action = RUN;
    const char *const *command = parse((const char *const *)argv + (argc > 0), &action);
    if (!*command && (action == RUN || action == WHICH))
        fail(STATUS_OURS, "no command was given; see rankscope-run --help");
    if (action == GUARD && (*command || output_is_only_shown()))
        fail(STATUS_OURS,
             "--guard runs no command, and prints shell code. Give it a line of its own, "
             "before srun or mpirun: eval \"$(rankscope-run --guard)\"");

    if (action == HELP) {
        fputs(usage, stdout);
        rs_flags_describe(stdout);
    } else if (action == VERSION) {
        puts("rankscope-run " RS_VERSION);
    } else if (action == WHICH) {
        char *prefix = rs_build_for_command(command);
        printf("%s/lib/librankscope.so\n", prefix);
        free(prefix);
    } else if (action == LIST_EVENTS) {
        become_helper("rankscope-events", NULL, command);
    } else if (action == GUARD) {
        become_helper("rankscope-job", "guard", command);
    } else {
        run(command);
    }
    return 0;
}

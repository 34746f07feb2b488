#include "output/commands/collect/request.h"

#include "base/command/memory.h"
#include "base/command/print.h"
#include "base/command/slurm.h"
#include "base/settings.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char introduction[] =
    "Usage: rankscope-collect [OPTION]... [SPOOL]...\n"
    "Write the profile of a run that was killed, crashed or is still running, from its records.\n"
    "A SPOOL is a directory of records, or one record. The default is RANKSCOPE_SPOOL, or else\n"
    "/dev/shm/rankscope-UID. Records are deleted once a file holds all of an ended run's ranks.\n"
    "\n";

static const char statuses[] = "\nThe exit status is 0 if a file was written, complete or not, 1 "
                               "if none was, 2 for a mistake\n"
                               "in the options.\n";

enum { LONGEST_BARE_WATCH = 300000 }; /* milliseconds; a larger number is rather a job's id */
enum { SUMMARY = 256, KEEP, RUN, ALL, JOB, VIA, VERSION, ACTION };

/* The parser, the help, and through that the manual page and completion all come from here. */
static const struct {
    int code; /* a letter, if it has a short form */
    const char *name, *value, *meaning;
    const char *heading; /* of the group that it starts */
} options[] = {
    {'o', "output", "=PATH",
     "the file, or its directory (default: where the run would have written)", NULL},
    {SUMMARY, "summary", "=WHERE", "stderr, stdout, off or a file (default: as the run was told)",
     NULL},
    {KEEP, "keep", "", "delete no record", NULL},
    {RUN, "run", "=NAME", "one of several runs: its name, the start of that, or \"last\"",
     "Which runs, and where"},
    {ALL, "all", "", "every run, each into a file of its own", NULL},
    {JOB, "job", "=ID", "the runs of a Slurm job; while it runs, from all of its nodes", NULL},
    {VIA, "via", "=LAUNCHER",
     "gather from the nodes on which this command starts a task, such as\n"
     "                       'srun -w n[1-4]' or 'mpirun -H a,b'",
     NULL},
    {ACTION + RS_ACTION_LIST, "list", "", "list the runs", "Instead of writing a profile"},
    {ACTION + RS_ACTION_WHERE, "where", "", "show where the ranks are, grouped", NULL},
    {ACTION + RS_ACTION_WATCH, "watch", "[=TIME]",
     "keep showing that (every 2 s; through a launcher, every 10 s)", NULL},
    {ACTION + RS_ACTION_CLEAN, "clean", "", "delete the records of runs that have ended", NULL},
    {'h', "help", "", "show this help", NULL},
    {VERSION, "version", "", "show the version", NULL},
};

static void print_help(void)
{
    enum { NAME_WIDTH = 15 };
    fputs(introduction, stdout);
    for (size_t i = 0; i < RS_COUNT_OF(options); i++) {
        if (options[i].heading)
            printf("\n%s:\n", options[i].heading);
        if (options[i].code < SUMMARY)
            printf("  -%c, ", options[i].code);
        else
            fputs("      ", stdout);
        printf("--%s%-*s%s\n", options[i].name, NAME_WIDTH - (int)strlen(options[i].name),
               options[i].value, options[i].meaning);
    }
    fputs(statuses, stdout);
}

static _Noreturn RS_PRINTF(1, 2) void refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    rs_complain("%s", rs_format_list(format, arguments));
    va_end(arguments);
    exit(RS_STATUS_USAGE);
}

static const char *setting_value(enum rs_setting setting, const char *flag, const char *value)
{
    char problem[256];
    const char *clean = rs_setting_clean(setting, value, problem, sizeof problem);
    if (!clean)
        refuse("%s: %s", flag, problem);
    return clean;
}

static const char *not_blank(const char *flag, const char *value)
{
    if (!value[strspn(value, " \t")])
        refuse("%s needs a value", flag);
    return value;
}

static void take_action(struct rs_request *request, enum rs_action action, const char *value)
{
    if (request->action != RS_ACTION_WRITE && request->action != action)
        refuse("give only one of --list, --where, --watch and --clean");
    request->action = action;
    if (value && (request->watch_milliseconds = rs_parse_milliseconds(value)) <= 0)
        refuse("--watch=%s: give a time, such as 5 or 1m", value);
}

static void take(struct rs_request *request, int option, const char *value)
{
    switch (option) {
    case 'o':
        request->merge.output =
            setting_value(RS_SETTING_OUTPUT, "--output", not_blank("--output", value));
        break;
    case SUMMARY:
        request->merge.summary = setting_value(RS_SETTING_SUMMARY, "--summary", value);
        break;
    case KEEP:
        request->keep = true;
        break;
    case RUN:
        request->run = not_blank("--run", value);
        break;
    case ALL:
        request->all = true;
        break;
    case JOB:
        if (!rs_slurm_is_job_id(value))
            refuse("--job=%s: give a job's id, such as 1234 or 1230_4; --run chooses a step",
                   value);
        request->job = value;
        break;
    case VIA:
        request->via = not_blank("--via", value);
        break;
    case 'h':
        print_help();
        exit(RS_STATUS_DONE);
    case VERSION:
        puts("rankscope-collect " RS_VERSION);
        exit(RS_STATUS_DONE);
    case '?':
        refuse("see rankscope-collect --help");
    default:
        take_action(request, (enum rs_action)(option - ACTION), value);
    }
}

/* A number that names no file is the time of "--watch 5", or was meant as a job. */
static void take_operand(struct rs_request *request, const char *word)
{
    bool is_number = isdigit((unsigned char)*word) && access(word, F_OK) != 0 && !request->via;
    if (is_number && request->action == RS_ACTION_WATCH && !request->watch_milliseconds &&
        rs_parse_milliseconds(word) > 0 && rs_parse_milliseconds(word) <= LONGEST_BARE_WATCH)
        request->watch_milliseconds = rs_parse_milliseconds(word);
    else if (is_number && rs_slurm_is_job_id(word))
        refuse("there is no spool %s; for the Slurm job, give --job %s", word, word);
    else
        rs_arguments_add(&request->spools, "%s", word);
}

void rs_request_parse(struct rs_request *request, int argc, char **argv)
{
    struct option known[RS_COUNT_OF(options) + 1] = {0};
    for (size_t i = 0; i < RS_COUNT_OF(options); i++) {
        char sign = *options[i].value;
        int argument = !sign ? no_argument : sign == '=' ? required_argument : optional_argument;
        known[i] = (struct option){options[i].name, argument, NULL, options[i].code};
    }
    for (int option; (option = getopt_long(argc, argv, "o:h", known, NULL)) != -1;)
        take(request, option, optarg);
    for (int i = optind; i < argc; i++)
        take_operand(request, argv[i]);
    if (request->keep && request->action == RS_ACTION_CLEAN)
        refuse("--keep and --clean contradict each other");
    if (request->merge.output && request->action != RS_ACTION_WRITE)
        refuse("--list, --where, --watch and --clean write no file, so they take no --output");
}

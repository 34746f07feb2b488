#include "runtime/facts.h"

#include "base/proc.h"
#include "base/secrets.h"
#include "base/settings.h"
#include "core/record.h"
#include "core/start.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { COMMAND_LIMIT = 8192, ANCESTOR_LIMIT = 32 };

/* A word as a shell would need it. */
static void print_word(FILE *line, const char *word)
{
    if (*word && !word[strcspn(word, " \t\r\n\"'\\$`!*?[]{}()<>|&;#~")]) {
        fputs(word, line);
        return;
    }
    fputc('\'', line);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", line);
        else
            fputc(*word, line);
    fputc('\'', line);
}

static void note_command(void)
{
    static char words[COMMAND_LIMIT];
    size_t length = rs_proc_read("/proc/self/cmdline", words, sizeof words);
    char *command = NULL;
    size_t size;
    FILE *line = open_memstream(&command, &size);
    if (!line)
        return;
    /* In a word that is cut short, a secret may not look like one. */
    bool is_cut = length == sizeof words - 1;
    while (is_cut && length && words[length - 1])
        length--;
    const char *previous = "";
    for (const char *word = words; word < words + length; word += strlen(word) + 1) {
        if (word > words)
            fputc(' ', line);
        char *safe = rs_without_secrets(word, previous);
        print_word(line, safe ? safe : RS_HIDDEN);
        free(safe);
        previous = word > words ? word : "";
    }
    if (is_cut)
        fputs(" ...", line);
    if (fclose(line) == 0)
        rs_record_fact("command", command);
    free(command);
}

/* Whether one of the entries of a process's file in /proc holds the text. */
static bool process_has(pid_t process, const char *file, char separator, const char *text)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)process, file);
    FILE *entries = fopen(path, "re");
    if (!entries)
        return false;
    char *entry = NULL;
    size_t size = 0;
    bool found = false;
    while (!found && getdelim(&entry, &size, separator, entries) > 0)
        found = separator ? strstr(entry, text) != NULL : strcmp(entry, text) == 0;
    free(entry);
    fclose(entries);
    return found;
}

static pid_t parent_of(pid_t process)
{
    char path[64], status[256];
    snprintf(path, sizeof path, "/proc/%d/stat", (int)process);
    const char *name_end = rs_proc_read(path, status, sizeof status) ? strrchr(status, ')') : NULL;
    return name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

/* Whether a measured process above this one has the same value, which makes the name its own. */
static bool is_inherited(enum rs_setting setting)
{
    const char *variable = rs_setting_info[setting].variable, *value = getenv(variable);
    char *entry;
    if (!value || rs_setting_number(setting) >= 0 || asprintf(&entry, "%s=%s", variable, value) < 0)
        return false;
    bool inherited = false;
    pid_t process = getppid();
    for (int depth = 0; !inherited && process > 0 && depth < ANCESTOR_LIMIT; depth++) {
        inherited = process_has(process, "environ", '\0', entry) &&
                    process_has(process, "maps", '\n', RS_RECORD_SUFFIX);
        process = parent_of(process);
    }
    free(entry);
    return inherited;
}

static void note_number(const char *key, int64_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, number);
    rs_record_fact(key, text);
}

void rs_note_facts(void)
{
    static const char *const from_environment[][2] = {
        {"slurm_job", "SLURM_JOB_ID"},
        {"slurm_step", "SLURM_STEP_ID"},
        {"slurm_partition", "SLURM_JOB_PARTITION"},
        {"slurm_nodes", "SLURM_JOB_NODELIST"},
        {"slurm_array_job", "SLURM_ARRAY_JOB_ID"},
        {"slurm_array_task", "SLURM_ARRAY_TASK_ID"},
        {"slurm_cluster", "SLURM_CLUSTER_NAME"},
        {"slurm_account", "SLURM_JOB_ACCOUNT"},
        {"slurm_cpus_per_node", "SLURM_JOB_CPUS_PER_NODE"},
        {"slurm_memory_per_node", "SLURM_MEM_PER_NODE"},
        {"slurm_memory_per_cpu", "SLURM_MEM_PER_CPU"},
    };
    note_command();
    rs_record_fact("program", program_invocation_short_name);
    rs_record_fact("version", RS_VERSION);
    rs_record_fact("directory", rs_process_start()->directory);
    note_number("started", rs_process_start()->unix_ns);
    note_number("uid", getuid());
    rs_record_fact("launch", rs_record->run);
    rs_record_fact("inherited_output", is_inherited(RS_SETTING_OUTPUT) ? "1" : NULL);
    rs_record_fact("inherited_summary", is_inherited(RS_SETTING_SUMMARY) ? "1" : NULL);

    const char *job_name = getenv("SLURM_JOB_NAME");
    char *safe_name = job_name ? rs_without_secrets(job_name, "") : NULL;
    rs_record_fact("slurm_name", safe_name);
    free(safe_name);
    for (size_t index = 0; index < RS_COUNT_OF(from_environment); index++)
        rs_record_fact(from_environment[index][0], getenv(from_environment[index][1]));
    for (enum rs_setting setting = 0; setting < RS_SETTINGS; setting++)
        if (rs_setting_given(setting))
            rs_record_fact(rs_setting_info[setting].variable, rs_setting_text(setting));
}

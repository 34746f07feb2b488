/* A job's runs, noted and added up. */
#include "base/command/slurm.h"
#include "output/commands/job/verdict.h"
#include "test/check.h"

#include <unistd.h>

enum { HOUR = 3600 };

/* It loses a quarter of the cores that it uses, of an allocation of eight. */
static void add(const char *job, double start, double hours, double used)
{
    rs_steps_add(job, &(struct rs_step_note){.size = sizeof(struct rs_step_note),
                                             .start = 1.7e9 + start * HOUR,
                                             .wall_time = hours * HOUR,
                                             .cores = 8,
                                             .used_cores = used,
                                             .memory = 8e9,
                                             .used_memory = 1e9,
                                             .command = "app \033[2J",
                                             .losses = {{"straggler", used / 4}}});
}

static void check_verdict(const char *const expected[])
{
    char *text = NULL;
    size_t length, count;
    FILE *out = open_memstream(&text, &length);
    struct rs_step_note *notes = rs_steps_take("7", &count);
    rs_verdict_print("7", notes, count, out);
    fclose(out);
    fputs(text, stderr);
    CHECK(*expected || !*text);
    for (; *expected; expected++)
        CHECK(strstr(text, *expected));
    CHECK(!strchr(text, '\033') && access(getenv(RS_STEPS_VARIABLE), F_OK) != 0);
    free(notes);
    free(text);
}

int main(void)
{
    char directory[] = "verdict-XXXXXX";
    CHECK(mkdtemp(directory));
    setenv("RANKSCOPE_STAGING", directory, true);
    char *path = rs_slurm_new_steps_file("7");
    setenv(RS_STEPS_VARIABLE, path, true);
    free(path);

    add("8", 0, 1, 8); /* a job that job 7 has submitted */
    check_verdict((const char *[]){NULL});

    /* Two side by side, of which one goes on alone; then a gap, and one that is merged twice. */
    add("7", 0, 1, 4);
    add("7", 1e-9, 2, 4);
    add("7", 5, 1, 8);
    add("7", 5, 1, 8);
    check_verdict((const char *[]){"lost 9.00 of 24.0 core-hours (37.5%), in 3 runs on 8 cores",
                                   "2.00 GB of its 8.00 GB", "5.00", "4.00", NULL});

    /* Two on the same cores. */
    add("7", 0, 1, 8);
    add("7", 1e-9, 1, 8);
    check_verdict((const char *[]){"lost 2.00 of 8.00 core-hours", NULL});
    CHECK(rmdir(directory) == 0);
    return 0;
}

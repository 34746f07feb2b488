/* Runs as the user sees and names them. */
#include "output/collect/runs.h"

#include "output/print.h"

#include <string.h>
#include <time.h>

static size_t keep_matching(struct rs_runs *runs, const char *wanted, size_t length)
{
    size_t kept = 0;
    for (size_t i = 0; i < runs->count; i++)
        if (strncasecmp(rs_string(runs->items[i].name), wanted, length) == 0)
            runs->items[kept++] = runs->items[i];
    return kept;
}

void rs_runs_select(struct rs_runs *runs, const char *wanted)
{
    if (runs->count && strcasecmp(wanted, "last") == 0) {
        runs->items[0] = runs->items[runs->count - 1];
        runs->count = 1;
        return;
    }
    size_t whole = keep_matching(runs, wanted, strlen(wanted) + 1);
    runs->count = whole ? whole : keep_matching(runs, wanted, strlen(wanted));
}

const char *rs_run_state(const struct rs_run *run)
{
    size_t states[RS_STATE_ABORTED + 1] = {0};
    for (size_t i = 0; i < run->count; i++)
        states[run->records[i].state]++;
    if (run->alive)
        return "running";
    if (states[RS_STATE_FINISHED] == run->count)
        return "finalized";
    if (states[RS_STATE_ABORTED])
        return "aborted";
    return states[RS_STATE_EXITED] ? "exited" : "killed";
}

static const char *slurm_step(const struct rs_run *run)
{
    const struct rs_found *last = &run->records[run->count - 1]; /* rank 0 may be in no step */
    return rs_string(rs_intern_format("%s%s%s", rs_string(last->job), last->step ? "." : "",
                                      rs_string(last->step)));
}

static void list_run(struct rs_grid *grid, const struct rs_run *run, bool with_slurm)
{
    double seconds = 0;
    for (size_t i = 0; i < run->count; i++)
        if (run->records[i].seconds > seconds)
            seconds = run->records[i].seconds;
    char ranks[32], started[32] = "";
    snprintf(ranks, sizeof ranks, "%d of %d", run->ranks, run->world_size);
    time_t start = (time_t)(run->start_ns / 1000000000);
    struct tm local;
    if (localtime_r(&start, &local))
        strftime(started, sizeof started, "%b %d %H:%M:%S", &local);
    rs_grid_row(grid, (const char *[]){rs_string(run->name), rs_string(run->records->program),
                                       started, rs_show_seconds(seconds).text, ranks,
                                       rs_run_state(run), with_slurm ? slurm_step(run) : ""});
}

void rs_runs_list(const struct rs_runs *runs, FILE *out)
{
    bool with_slurm = false;
    for (size_t i = 0; i < runs->count; i++)
        with_slurm |= runs->items[i].records->job != 0;
    /* Names are laid out as figures are, which are never shortened. */
    struct rs_grid *grid = rs_grid_begin(
        with_slurm ? "rlrrrrr" : "rlrrrr",
        (const char *[]){"Run", "program", "started", "time", "ranks", "state", "job"});
    for (size_t i = 0; i < runs->count; i++)
        list_run(grid, &runs->items[i], with_slurm);
    rs_grid_print(grid, out);
}

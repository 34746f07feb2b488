/* Runs as the user sees and names them. */
#include "output/commands/collect/runs.h"

#include "base/command/print.h"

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
    /* A rank knows only the identity in its record, and prints that. */
    for (size_t i = runs->count; strchr(wanted, '@') && i--;)
        for (size_t j = 0; j < runs->items[i].count; j++)
            if (strcasecmp(rs_string(runs->items[i].records[j].run), wanted) == 0) {
                runs->items[0] = runs->items[i];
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

static void list_run(struct rs_grid *grid, const struct rs_run *run)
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
    char program[16]; /* short, so that the grid never has to shorten a run's name */
    snprintf(program, sizeof program, "%s", rs_string(run->records->program));
    rs_grid_row(grid, (const char *[]){rs_string(run->name), program, started,
                                       rs_show_seconds(seconds).text, ranks, rs_run_state(run)});
}

void rs_runs_list(const struct rs_runs *runs, FILE *out)
{
    struct rs_grid *grid = rs_grid_begin(
        "llrrrr", (const char *[]){"Runs", "program", "started", "time", "ranks", "state"});
    for (size_t i = 0; i < runs->count; i++)
        list_run(grid, &runs->items[i]);
    rs_grid_print(grid, out);
}

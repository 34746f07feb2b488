/* The same sums as the site's index makes (python/src/rankscope/site/shares.py). */
#include "output/commands/job/verdict.h"

#include "base/command/index.h"
#include "base/command/memory.h"
#include "base/command/print.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SECONDS_PER_HOUR = 3600, ROWS = 5 };

static const double least_shown = 0.005; /* of the job's core time */

/* A run's part of the job, in core-seconds. */
struct share {
    const struct rs_step_note *note;
    double held, used, lost;
};

struct cause {
    const char *name;
    double lost;
};

struct moment {
    uint64_t nodes;
    double time;
    size_t run;
};

struct sums {
    struct share *shares;
    struct rs_index causes;
    double held, lost, most_cores, memory, most_memory;
};

static int by_nodes_and_time(const void *left, const void *right)
{
    const struct moment *a = left, *b = right;
    if (a->nodes != b->nodes)
        return a->nodes < b->nodes ? -1 : 1;
    return (a->time > b->time) - (a->time < b->time);
}

/* Runs at the same time divide the allocation by the cores that they use. */
static void divide(struct sums *sums, const size_t *running, size_t count, double seconds)
{
    double cores = 0, used = 0, used_memory = 0;
    for (size_t i = 0; i < count; i++) {
        const struct rs_step_note *note = sums->shares[running[i]].note;
        cores = fmax(cores, note->cores);
        used += note->used_cores;
        used_memory += note->used_memory;
        sums->memory = fmax(sums->memory, note->memory);
    }
    sums->most_cores = fmax(sums->most_cores, cores);
    sums->most_memory = fmax(sums->most_memory, used_memory);
    for (size_t i = 0; used > 0 && i < count; i++) {
        struct share *share = &sums->shares[running[i]];
        share->held += seconds * cores * share->note->used_cores / used;
        share->used += seconds * fmin(cores, used) * share->note->used_cores / used;
    }
}

static void share_out(struct sums *sums, const struct rs_step_note *notes, size_t count)
{
    struct moment *moments = rs_allocate(2 * count, sizeof *moments);
    for (size_t i = 0; i < count; i++) {
        sums->shares[i].note = &notes[i];
        double start = notes[i].start - notes[0].start;
        moments[2 * i] = (struct moment){notes[i].nodes, start, i};
        moments[2 * i + 1] = (struct moment){notes[i].nodes, start + notes[i].wall_time, i};
    }
    qsort(moments, 2 * count, sizeof *moments, by_nodes_and_time);
    size_t *running = rs_allocate(count, sizeof *running), at_once = 0;
    for (const struct moment *moment = moments; moment < moments + 2 * count; moment++) {
        if (at_once)
            divide(sums, running, at_once, moment->time - moment[-1].time);
        size_t place = 0;
        while (place < at_once && running[place] != moment->run)
            place++;
        if (place < at_once)
            running[place] = running[--at_once];
        else
            running[at_once++] = moment->run;
    }
    free(running);
    free(moments);
}

static void lose(struct sums *sums, struct share *share, const char *name, double seconds)
{
    struct cause *cause = rs_index_at(&sums->causes, name, strlen(name));
    cause->name = name;
    cause->lost += seconds;
    share->lost += seconds;
    sums->lost += seconds;
}

static void add_losses(struct sums *sums, struct share *share)
{
    const struct rs_step_note *note = share->note;
    sums->held += share->held;
    lose(sums, share, RS_UNUSED_CORES, share->held - share->used);
    for (size_t i = 0; share->used > 0 && i < RS_STEP_CAUSES && *note->losses[i].cause; i++)
        lose(sums, share, note->losses[i].cause,
             share->used * note->losses[i].cores / note->used_cores);
}

static struct rs_figure show_hours(double seconds)
{
    struct rs_figure figure;
    double hours = seconds / SECONDS_PER_HOUR;
    int decimals = hours > 0 ? (int)fmin(6, fmax(0, 2 - floor(log10(hours)))) : 0;
    snprintf(figure.text, sizeof figure.text, "%.*f", decimals, hours);
    return figure;
}

static int costliest_cause_first(const void *left, const void *right)
{
    const struct cause *a = left, *b = right;
    return (a->lost < b->lost) - (a->lost > b->lost);
}

static int costliest_run_first(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    return (a->lost < b->lost) - (a->lost > b->lost);
}

static const char *meaning_of(const char *cause)
{
    if (strcmp(cause, RS_UNUSED_CORES) == 0)
        return "ask for fewer cores, or start more ranks or threads";
    return strcmp(cause, RS_NO_FINDING) == 0 ? "other time in MPI, in file calls or idle"
                                             : "see the finding above";
}

static void print_causes(const struct sums *sums, FILE *out)
{
    struct cause *causes = sums->causes.values;
    qsort(causes, sums->causes.count, sizeof *causes, costliest_cause_first);
    struct rs_grid *grid =
        rs_grid_begin("lrrl", (const char *[]){"Lost to", "core-hours", "of the job", ""});
    for (size_t i = 0; i < sums->causes.count && causes[i].lost >= least_shown * sums->held; i++)
        rs_grid_row(grid, (const char *[]){causes[i].name, show_hours(causes[i].lost).text,
                                           rs_show_percent(causes[i].lost / sums->held).text,
                                           meaning_of(causes[i].name)});
    rs_grid_print(grid, out);
}

static void print_runs(struct share *shares, size_t count, FILE *out)
{
    qsort(shares, count, sizeof *shares, costliest_run_first);
    char *title = count > ROWS ? rs_format("Runs (%d of %zu)", ROWS, count) : rs_format("Runs");
    struct rs_grid *grid =
        rs_grid_begin("lrrrrrl", (const char *[]){title, "step", "wall time", "cores used",
                                                  "core-hours", "lost", "first finding"});
    for (const struct share *share = shares; share < shares + count && share < shares + ROWS;
         share++) {
        const struct rs_step_note *note = share->note;
        rs_grid_row(grid, (const char *[]){note->command, *note->step ? note->step : "-",
                                           rs_show_seconds(note->wall_time).text,
                                           rs_show_count(note->used_cores).text,
                                           show_hours(share->held).text,
                                           show_hours(share->lost).text, note->finding});
    }
    rs_grid_print(grid, out);
    free(title);
}

void rs_verdict_print(const char *job, const struct rs_step_note *notes, size_t count, FILE *out)
{
    if (!count)
        return;
    struct sums sums = {.shares = rs_allocate(count, sizeof *sums.shares),
                        .causes.value_size = sizeof(struct cause)};
    share_out(&sums, notes, count);
    for (size_t i = 0; i < count; i++)
        add_losses(&sums, &sums.shares[i]);
    if (sums.held > 0) {
        fputc('\n', out);
        rs_print_wrapped(
            out, "Verdict: ", "job %s lost %s of %s core-hours (%s), in %zu run%s on %s core%s",
            job, show_hours(sums.lost).text, show_hours(sums.held).text,
            rs_show_percent(sums.lost / sums.held).text, count, count == 1 ? "" : "s",
            rs_show_count(sums.most_cores).text, sums.most_cores > 1 ? "s" : "");
        if (sums.memory > 0)
            fprintf(out, "         It used at most %s of its %s of memory.\n",
                    rs_show_bytes(sums.most_memory).text, rs_show_bytes(sums.memory).text);
        print_causes(&sums, out);
        if (count > 1)
            print_runs(sums.shares, count, out);
    }
    rs_index_free(&sums.causes);
    free(sums.shares);
}

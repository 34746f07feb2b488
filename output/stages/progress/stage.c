/* Coz's progress points: throughput, and mean latency by Little's law, per rank and for the job. */
#include "output/stages/stage.h"
#include "base/command/print.h"
#include "base/formats/progress.h"

#include <math.h>

enum {
    PRINTED_POINTS = 5,
    STEADY_SAMPLES = 100, /* with fewer, the sampling error may pass 10% */
};

struct row {
    int32_t rank, ranks;
    rs_text name, kind;
    uint64_t count;
    double rate, mean_latency;
    int64_t in_flight;
    rs_text quality;
};

#define FIGURE_COLUMNS \
    RS_TEXT_COLUMN(struct row, kind, "throughput or latency"), \
        RS_COLUMN(struct row, count, "", "visits; of a latency point, the ends"), \
        RS_COLUMN(struct row, rate, "1/s", "count over each rank's time, summed over ranks"), \
        RS_COLUMN(struct row, mean_latency, "s", "from begin to end, by Little's law"), \
        RS_COLUMN(struct row, in_flight, "", "begins less ends, when measuring ended"), \
        RS_TEXT_COLUMN(struct row, quality, \
                       "exact; for latency: sampled, few_samples, unavailable")

static const struct rs_column rank_columns[] = {
    RS_COLUMN(struct row, rank, "", "rank in the world"),
    RS_TEXT_COLUMN(struct row, name, "the progress point"),
    FIGURE_COLUMNS,
};

static const struct rs_column total_columns[] = {
    RS_TEXT_COLUMN(struct row, name, "the progress point"),
    RS_COLUMN(struct row, ranks, "", "how many ranks reached it"),
    FIGURE_COLUMNS,
};

struct tally {
    rs_text name;
    uint32_t kind; /* enum rs_progress_kind */
    int32_t ranks;
    uint64_t begun, finished, busy_samples;
    double rate, seconds_in_flight;
};

static const struct rs_field fields[] = {
    RS_TEXT_FIELD(struct tally, name, KEY), RS_FIELD(struct tally, kind, KEY),
    RS_FIELD(struct tally, ranks, SUM),     RS_FIELD(struct tally, begun, SUM),
    RS_FIELD(struct tally, finished, SUM),  RS_FIELD(struct tally, busy_samples, SUM),
    RS_FIELD(struct tally, rate, SUM),      RS_FIELD(struct tally, seconds_in_flight, SUM),
};

struct progress {
    struct rs_table *table;
    struct rs_totals *totals;
};

static struct row row_of(const struct tally *tally)
{
    struct row row = {.ranks = tally->ranks,
                      .name = tally->name,
                      .kind = rs_intern("throughput"),
                      .count = tally->finished,
                      .rate = tally->rate,
                      .mean_latency = NAN,
                      .quality = rs_intern("exact")};
    if (tally->kind != RS_PROGRESS_LATENCY)
        return row;
    row.kind = rs_intern("latency");
    row.in_flight = (int64_t)(tally->begun - tally->finished);
    row.quality = rs_intern("unavailable");
    if (tally->busy_samples && tally->finished && row.in_flight >= 0) {
        row.mean_latency = tally->seconds_in_flight / (double)tally->begun;
        row.quality = rs_intern(tally->busy_samples < STEADY_SAMPLES ? "few_samples" : "sampled");
    }
    return row;
}

static struct tally tally_of(const struct rs_rank *rank, const struct rs_progress_block *block,
                             const char *name)
{
    /* Visits before MPI_Init are counted, so their time has to be as well. */
    double seconds = rank->wall_time;
    if (block->first_tick < rank->view->header->start_tick)
        seconds += rs_rank_seconds(rank, rank->view->header->start_tick - block->first_tick);
    return (struct tally){.name = rs_intern(*name ? name : "(unnamed)"),
                          .kind = block->kind,
                          .ranks = 1,
                          .begun = block->begun.count,
                          .finished = block->finished.count,
                          .busy_samples = block->busy_samples,
                          .rate = seconds > 0 ? (double)block->finished.count / seconds : NAN,
                          .seconds_in_flight = (double)block->in_flight_us * 1e-6};
}

static void begin(void *state, struct rs_job *job)
{
    struct progress *progress = state;
    progress->table = RS_JOB_TABLE(job, "progress", "a Coz progress point on a rank", rank_columns);
    progress->totals = RS_JOB_TOTALS(job, struct tally, fields, RS_FOR_END);
}

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    (void)job;
    struct progress *progress = state;
    RS_VIEW_EACH (rank->view, RS_BLOCK_PROGRESS, struct rs_progress_block, block) {
        const char *name = rs_block_text(&block->block, block->name);
        if (!name || block->kind > RS_PROGRESS_LATENCY)
            continue;
        struct tally tally = tally_of(rank, block, name);
        struct row row = row_of(&tally);
        row.rank = rank->rank;
        rs_table_append(progress->table, &row);
        rs_totals_add(progress->totals, rank->rank, &tally);
    }
}

static void end(void *state, struct rs_job *job)
{
    const struct progress *progress = state;
    struct rs_table *table =
        RS_JOB_TABLE(job, "progress_totals", "a Coz progress point, over all ranks", total_columns);
    RS_EACH (progress->totals, struct tally, tally) {
        struct row row = row_of(tally);
        rs_table_append(table, &row);
    }
}

static void summary(void *state, const struct rs_job *job, FILE *out)
{
    const struct progress *progress = state;
    uint32_t room = (uint32_t)rs_job_rows(job, PRINTED_POINTS);
    struct rs_grid *grid = rs_grid_begin(
        "prrrl", (const char *[]){"Progress points", "count", "per second", "mean latency", ""});
    for (uint32_t i = 0; i < progress->totals->count && i < room; i++) {
        struct row row = row_of((struct tally *)progress->totals->items + i);
        bool timed = row.kind == rs_intern("latency");
        char rate[32];
        snprintf(rate, sizeof rate, "%.3g", row.rate);
        rs_grid_row(grid,
                    (const char *[]){rs_string(row.name), rs_show_count((double)row.count).text,
                                     row.rate < 100 ? rate : rs_show_count(row.rate).text,
                                     timed ? rs_show_seconds(row.mean_latency).text : "",
                                     timed ? rs_string(row.quality) : ""});
    }
    rs_grid_print(grid, out);
    if (progress->totals->count > room)
        fprintf(out, "  and %u more in the file\n", progress->totals->count - room);
}

const struct rs_stage rs_progress_stage = {sizeof(struct progress), .begin = begin,
                                           .rank = add_rank,        .end = end,
                                           .summary = summary,      .summary_place = 80};

/* Coz's progress points: throughput, and mean latency by Little's law, per rank and for the job. */
#include "base/command/print.h"
#include "base/formats/progress.h"
#include "output/stages/stages.h"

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

struct point {
    rs_text name;
    uint32_t kind; /* enum rs_progress_kind */
};

struct tally {
    int32_t ranks;
    uint64_t begun, finished, busy_samples;
    double rate, seconds_in_flight;
};

struct progress {
    struct rs_table *table;
    struct rs_index totals; /* struct point to struct tally */
};

static struct row row_of(const struct point *point, const struct tally *tally)
{
    struct row row = {.ranks = tally->ranks,
                      .name = point->name,
                      .kind = rs_intern("throughput"),
                      .count = tally->finished,
                      .rate = tally->rate,
                      .mean_latency = NAN,
                      .quality = rs_intern("exact")};
    if (point->kind != RS_PROGRESS_LATENCY)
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

static struct tally tally_of(const struct rs_rank *rank, const struct rs_progress_block *block)
{
    /* Visits before MPI_Init are counted, so their time has to be as well. */
    double seconds = rank->wall_time;
    if (block->first_tick < rank->view->header->start_tick)
        seconds += rs_rank_seconds(rank, rank->view->header->start_tick - block->first_tick);
    return (struct tally){.ranks = 1,
                          .begun = block->begun.count,
                          .finished = block->finished.count,
                          .busy_samples = block->busy_samples,
                          .rate = seconds > 0 ? (double)block->finished.count / seconds : NAN,
                          .seconds_in_flight = (double)block->in_flight_us * 1e-6};
}

static void begin(void *state, struct rs_job *job, const struct rs_rank *first)
{
    (void)first;
    struct progress *progress = state;
    progress->table = RS_JOB_TABLE(job, "progress", "a Coz progress point on a rank", rank_columns);
    progress->totals.value_size = sizeof(struct tally);
}

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    (void)job;
    struct progress *progress = state;
    RS_VIEW_EACH (rank->view, RS_BLOCK_PROGRESS, struct rs_progress_block, block) {
        const char *name = rs_block_text(&block->block, block->name);
        if (!name || block->kind > RS_PROGRESS_LATENCY)
            continue;
        struct point point = {rs_intern(*name ? name : "(unnamed)"), block->kind};
        struct tally tally = tally_of(rank, block);
        struct row row = row_of(&point, &tally);
        row.rank = rank->rank;
        rs_table_append(progress->table, &row);

        struct tally *total = rs_index_at(&progress->totals, &point, sizeof point);
        total->ranks++;
        total->begun += tally.begun;
        total->finished += tally.finished;
        total->busy_samples += tally.busy_samples;
        total->rate += tally.rate;
        total->seconds_in_flight += tally.seconds_in_flight;
    }
}

static struct row total_row(const struct progress *progress, uint32_t number)
{
    const struct tally *totals = progress->totals.values;
    return row_of(rs_index_key(&progress->totals, number), &totals[number]);
}

static void end(void *state, struct rs_job *job)
{
    const struct progress *progress = state;
    struct rs_table *table =
        RS_JOB_TABLE(job, "progress_totals", "a Coz progress point, over all ranks", total_columns);
    for (uint32_t i = 0; i < progress->totals.count; i++) {
        struct row row = total_row(progress, i);
        rs_table_append(table, &row);
    }
}

static void summary(void *state, const struct rs_job *job, FILE *out)
{
    (void)job;
    const struct progress *progress = state;
    struct rs_grid *grid = rs_grid_begin(
        "prrrl", (const char *[]){"Progress points", "count", "per second", "mean latency", ""});
    for (uint32_t i = 0; i < progress->totals.count && i < PRINTED_POINTS; i++) {
        struct row row = total_row(progress, i);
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
    if (progress->totals.count > PRINTED_POINTS)
        fprintf(out, "  and %u more in the file\n", progress->totals.count - PRINTED_POINTS);
}

static void release(void *state)
{
    struct progress *progress = state;
    rs_index_free(&progress->totals);
}

const struct rs_stage rs_progress_stage = {
    sizeof(struct progress), begin, add_rank, end, summary, release};

/* Events for each thread and region: the tables counters and metrics. */
#include "output/stages/stage.h"
#include "base/command/memory.h"
#include "output/stages/counters/pace.h"
#include "output/stages/counters/readings.h"
#include "output/stages/placement/threads.h"
#include "output/stages/stacks/stacks.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

struct row {
    int32_t rank, thread, core;
    rs_text region, event, quality;
};

struct counter_row {
    struct row at;
    int64_t value, mpi_value;
};

struct metric_row {
    struct row at;
    double value, numerator, denominator, mpi_numerator, mpi_denominator;
};

/* Both kinds of row start with a struct row. */
#define PLACE_COLUMNS \
    RS_COLUMN(struct row, rank, "", "rank in the world"), \
        RS_COLUMN(struct row, thread, "", \
                  "0 is the main thread, which has process and node events"), \
        RS_COLUMN(struct row, core, "", "hwloc's logical index; -1 if the thread moved"), \
        RS_TEXT_COLUMN(struct row, region, "its path; empty for the whole run"), \
        RS_TEXT_COLUMN(struct row, event, "a row of events")
#define QUALITY_COLUMN \
    RS_TEXT_COLUMN(struct row, quality, "exact, estimated, partial or unavailable")

static const struct rs_column counter_columns[] = {
    PLACE_COLUMNS,
    RS_COLUMN(struct counter_row, value, "",
              "the count, nested regions included; -1 if unavailable"),
    RS_COLUMN(struct counter_row, mpi_value, "", "its part inside MPI calls; -1 if not measured"),
    QUALITY_COLUMN,
};

static const struct rs_column metric_columns[] = {
    PLACE_COLUMNS,
    RS_COLUMN(struct metric_row, value, "", "numerator over denominator"),
    RS_COLUMN(struct metric_row, numerator, "", "a count; sum it for a total"),
    RS_COLUMN(struct metric_row, denominator, "",
              "a count, or a rate's seconds; sum it for a total"),
    RS_COLUMN(struct metric_row, mpi_numerator, "", "the numerator's part inside MPI calls"),
    RS_COLUMN(struct metric_row, mpi_denominator, "", "the denominator's part inside MPI calls"),
    QUALITY_COLUMN,
};

/* All that one thread counted under one path, or in the whole run. */
struct stretch {
    uint64_t ticks;
    double mpi_time, idle_time;
    const struct rs_region_stats *region; /* NULL for the whole run */
    bool cut_short;                       /* the thread went on after its last reading */
    struct rs_count counts[RS_MAX_COUNTERS];
};

struct source {
    uint32_t thread, region;
};

struct counters {
    struct rs_table *counters, *metrics;
    struct rs_events events;
    struct rs_counter_totals totals;
    struct rs_readings readings;
    struct rs_index rows; /* of the current rank, by struct source */
    struct rs_pace pace;  /* of the current rank */
};

static void begin(void *state, struct rs_job *job)
{
    struct counters *counters = state;
    counters->counters =
        RS_JOB_TABLE(job, "counters", "an event's count in a thread's region", counter_columns);
    counters->metrics =
        RS_JOB_TABLE(job, "metrics", "a derived event in a thread's region", metric_columns);
    counters->rows.value_size = sizeof(void *);
    rs_events_begin(&counters->events, job);
    rs_counter_totals_begin(&counters->totals, job);
    rs_readings_begin(&counters->readings, job);
}

static const struct rs_counts_row *totals_of(const struct counters *counters, uint32_t thread)
{
    const struct rs_counts_row *const *row =
        rs_index_find(&counters->rows, &(struct source){thread, 0}, sizeof(struct source));
    return row ? *row : NULL;
}

static size_t width_of(const struct rs_counts_row *row)
{
    size_t width = RS_BLOCK_ITEMS(row, counts);
    return width < RS_MAX_COUNTERS ? width : RS_MAX_COUNTERS;
}

/* Adds what the thread has counted since the row's mark. */
static void add_since_entry(struct stretch *stretch, const struct rs_counts_row *row,
                            const struct rs_counts_row *totals)
{
    stretch->cut_short |= totals->flags & RS_COUNTS_OPEN;
    stretch->ticks += totals->ticks - row->ticks_at_entry;
    for (size_t i = 0; i < width_of(totals); i++) {
        struct rs_count at_entry =
            i < width_of(row) ? row->counts[i].at_entry : (struct rs_count){0};
        rs_count_add(&stretch->counts[i], rs_count_since(totals->counts[i].total, at_entry));
    }
}

static void add_region_row(struct stretch *stretch, const struct rs_counts_row *row,
                           const struct rs_counts_row *totals)
{
    stretch->ticks += row->ticks;
    for (size_t i = 0; i < width_of(row); i++)
        rs_count_add(&stretch->counts[i], row->counts[i].total);
    if (row->flags & RS_COUNTS_OPEN)
        add_since_entry(stretch, row, totals);
}

static struct rs_fraction count_in(const struct stretch *stretch, size_t counter, bool multiplexed,
                                   const struct rs_rank *rank, bool splits_mpi)
{
    const struct rs_count *count = &stretch->counts[counter];
    struct rs_count_estimate estimate =
        rs_estimate_count(count, stretch->ticks, multiplexed, rank->seconds_per_tick);
    if (stretch->cut_short && estimate.quality < RS_COUNT_PARTIAL)
        estimate.quality = RS_COUNT_PARTIAL;
    if (!count->ticks)
        estimate.quality = RS_COUNT_UNAVAILABLE;
    double scale = estimate.quality == RS_COUNT_UNAVAILABLE ? NAN : estimate.scale;
    return (struct rs_fraction){(double)count->value * scale, NAN,
                                splits_mpi ? (double)count->in_calls * scale : NAN, NAN,
                                estimate.quality};
}

/* Keeps all 64 bits of a count that is not scaled. */
static int64_t whole_number(double scaled, int64_t counted)
{
    if (isnan(scaled) || fabs(scaled) >= 0x1p63)
        return -1;
    return scaled == (double)counted ? counted : llround(scaled);
}

static void write_metric(struct counters *counters, struct row at, rs_text event,
                         struct rs_fraction fraction)
{
    if (fraction.quality == RS_COUNT_UNAVAILABLE)
        fraction = (struct rs_fraction){NAN, NAN, NAN, NAN, RS_COUNT_UNAVAILABLE};
    at.event = event;
    at.quality = rs_count_quality_text(fraction.quality);
    rs_table_append(counters->metrics,
                    &(struct metric_row){at, rs_fraction_value(&fraction), fraction.numerator,
                                         fraction.denominator, fraction.mpi_numerator,
                                         fraction.mpi_denominator});
    rs_counter_totals_add(&counters->totals, at.rank, at.region, event, &fraction);
}

static bool belongs(const struct rs_counter_event *event, int32_t thread)
{
    return event->name && (event->scope == RS_SCOPE_THREAD || thread == 0);
}

static void write_stretch(struct counters *counters, const struct rs_rank *rank, struct row at,
                          const struct stretch *stretch, bool splits_mpi)
{
    const struct rs_events *events = &counters->events;
    struct rs_fraction counts[RS_MAX_COUNTERS];
    for (size_t i = 0; i < RS_MAX_COUNTERS; i++) {
        const struct rs_counter_event *event = &events->counters[i];
        if (!belongs(event, at.thread))
            continue;
        const struct rs_count *raw = &stretch->counts[i];
        struct rs_fraction count = counts[i] =
            count_in(stretch, i, event->multiplexed, rank, splits_mpi);
        at.event = event->name;
        at.quality = rs_count_quality_text(count.quality);
        rs_table_append(counters->counters,
                        &(struct counter_row){at, whole_number(count.numerator, raw->value),
                                              whole_number(count.mpi_numerator, raw->in_calls)});
        rs_counter_totals_add(&counters->totals, at.rank, at.region, event->name, &count);

        count.denominator = rs_rank_seconds(rank, event->multiplexed ? stretch->ticks : raw->ticks);
        count.mpi_denominator = splits_mpi ? fmin(stretch->mpi_time, count.denominator) : NAN;
        write_metric(counters, at, event->rate_name, count);
    }
    if (stretch->region)
        rs_readings_add_region(&counters->readings, stretch->region, counts, stretch->idle_time);
    for (size_t i = 0; i < events->ratio_count; i++) {
        const struct rs_ratio_event *ratio = &events->ratios[i];
        if (!belongs(&events->counters[ratio->numerator], at.thread) ||
            !belongs(&events->counters[ratio->denominator], at.thread))
            continue;
        struct rs_fraction above = counts[ratio->numerator], below = counts[ratio->denominator];
        write_metric(counters, at, ratio->name,
                     (struct rs_fraction){
                         above.numerator, below.numerator, above.mpi_numerator, below.mpi_numerator,
                         above.quality > below.quality ? above.quality : below.quality});
    }
}

struct rs_pace rs_pace_of_rank(const struct rs_job *job)
{
    return ((struct counters *)rs_job_state(job, &rs_counters_stage))->pace;
}

/* The count outside MPI of an event with one of two names; NaN if there is none. */
static double count_named(const struct rs_events *events, const struct rs_rank *rank,
                          const struct stretch *stretch, const char *preset, const char *native)
{
    for (size_t i = 0; i < RS_MAX_COUNTERS; i++) {
        const struct rs_counter_event *event = &events->counters[i];
        if (strcasecmp(rs_string(event->name), preset) != 0 &&
            strcasecmp(rs_string(event->name), native) != 0)
            continue;
        struct rs_fraction count = count_in(stretch, i, event->multiplexed, rank, true);
        return count.quality < RS_COUNT_PARTIAL ? count.numerator - count.mpi_numerator : NAN;
    }
    return NAN;
}

static void add_pace(struct counters *counters, const struct rs_rank *rank,
                     const struct stretch *stretch)
{
    const struct rs_events *events = &counters->events;
    double instructions = count_named(events, rank, stretch, "PAPI_TOT_INS", "perf::INSTRUCTIONS");
    if (isnan(instructions))
        return;
    counters->pace.seconds += rs_rank_seconds(rank, stretch->ticks) - stretch->mpi_time;
    counters->pace.instructions += instructions;
    counters->pace.cycles += count_named(events, rank, stretch, "PAPI_TOT_CYC", "perf::CYCLES");
}

static bool is_free_of_mpi(const struct rs_region_stats *region)
{
    return region->mpi_time <= region->time / 50;
}

static bool is_outermost_free_of_mpi(const struct rs_rank *rank,
                                     const struct rs_region_stats *region)
{
    for (int32_t above = region->parent; above >= 0; above = rank->regions[above].parent)
        if (is_free_of_mpi(&rank->regions[above]))
            return false;
    return is_free_of_mpi(region);
}

static struct row place_of(const struct rs_job *job, const struct rs_rank *rank, int32_t thread,
                           rs_text region)
{
    return (struct row){.rank = rank->rank,
                        .thread = thread,
                        .core = rs_placement_core(job, (uint16_t)thread),
                        .region = region};
}

static void write_whole_runs(struct counters *counters, const struct rs_job *job,
                             const struct rs_rank *rank)
{
    RS_VIEW_EACH (rank->view, RS_BLOCK_THREAD, struct rs_thread_row, thread) {
        const struct rs_counts_row *totals = totals_of(counters, thread->block.thread);
        if (!totals)
            continue;
        struct stretch run = {.mpi_time = rs_rank_seconds(rank, rs_mpi_ticks(thread))};
        add_since_entry(&run, totals, totals);
        write_stretch(counters, rank, place_of(job, rank, thread->block.thread, 0), &run,
                      totals->flags & RS_COUNTS_IN_CALLS);
        if (thread->block.thread == rank->leading_thread && totals->flags & RS_COUNTS_IN_CALLS)
            add_pace(counters, rank, &run);
    }
}

/* A thread that waits in OpenMP's runtime mostly spins. */
static void add_idle_times(struct stretch *stretches, const struct rs_samples *samples,
                           const struct rs_rank *rank)
{
    struct rs_index idle = {.value_size = sizeof(double)};
    for (size_t i = 0; i < samples->count; i++) {
        const struct rs_stack *stack = &samples->stacks[i];
        struct source key = {(uint32_t)stack->thread, stack->region};
        if (stack->activity == RS_ACTIVITY_OPENMP)
            *(double *)rs_index_at(&idle, &key, sizeof key) += stack->time;
    }
    for (size_t i = rank->region_count; i--;) {
        const struct rs_region_stats *region = &rank->regions[i];
        struct source key = {(uint32_t)region->thread, region->path};
        const double *own = rs_index_find(&idle, &key, sizeof key);
        stretches[i].idle_time += own ? *own : 0;
        if (region->parent >= 0)
            stretches[region->parent].idle_time += stretches[i].idle_time;
    }
    rs_index_free(&idle);
}

static void write_regions(struct counters *counters, const struct rs_job *job,
                          const struct rs_rank *rank)
{
    struct stretch *stretches = rs_allocate(rank->region_count + 1, sizeof *stretches);
    for (uint32_t i = 0; i < counters->rows.count; i++) {
        const struct rs_counts_row *row = ((const void **)counters->rows.values)[i];
        const struct rs_region_stats *region = rs_rank_region(rank, row->region);
        const struct rs_counts_row *totals = totals_of(counters, row->block.thread);
        if (region && totals && !rs_rank_is_folded_within(rank, row->region))
            add_region_row(&stretches[region - rank->regions], row, totals);
    }
    add_idle_times(stretches, &rs_stacks(job)->samples, rank);
    for (size_t i = 0; i < rank->region_count; i++) {
        const struct rs_region_stats *region = &rank->regions[i];
        const struct rs_counts_row *totals = totals_of(counters, (uint32_t)region->thread);
        if (!totals || !region->entered)
            continue;
        stretches[i].region = region;
        stretches[i].mpi_time = region->mpi_time;
        stretches[i].cut_short |= (region->quality & RS_QUALITY_THROTTLED) != 0;
        write_stretch(counters, rank, place_of(job, rank, region->thread, region->path),
                      &stretches[i], totals->flags & RS_COUNTS_IN_CALLS);
        rs_counter_totals_weigh(&counters->totals, region);
        if (region->thread == rank->leading_thread && !(totals->flags & RS_COUNTS_IN_CALLS) &&
            is_outermost_free_of_mpi(rank, region))
            add_pace(counters, rank, &stretches[i]);
    }
    free(stretches);
}

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    struct counters *counters = state;
    rs_index_clear(&counters->rows);
    counters->pace = (struct rs_pace){0};
    RS_VIEW_EACH (rank->view, RS_BLOCK_COUNTS, struct rs_counts_row, row) {
        struct source source = {row->block.thread, row->region};
        *(const void **)rs_index_at(&counters->rows, &source, sizeof source) = row;
    }
    rs_events_load(&counters->events, rank, totals_of(counters, 0));
    if (!counters->rows.count)
        return;
    rs_readings_add_rank(&counters->readings, &counters->events, rank);
    write_whole_runs(counters, job, rank);
    write_regions(counters, job, rank);
}

static void end(void *state, struct rs_job *job)
{
    struct counters *counters = state;
    rs_events_write(&counters->events, job);
    rs_counter_totals_write(&counters->totals, job);
    rs_readings_write(&counters->readings, job);
}

static void summary(void *state, const struct rs_job *job, FILE *out)
{
    const struct counters *counters = state;
    rs_readings_print(&counters->readings, job, out);
    rs_counter_totals_print(&counters->totals, &counters->events, out);
}

static void release(void *state)
{
    struct counters *counters = state;
    rs_index_free(&counters->events.by_nodes);
    rs_index_free(&counters->rows);
}

const struct rs_stage rs_counters_stage = {
    sizeof(struct counters), .begin = begin,      .rank = add_rank,  .end = end,
    .summary = summary,      .summary_place = 70, .release = release};

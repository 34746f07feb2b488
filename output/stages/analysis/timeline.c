/* The table timeline: each rank's MPI, file I/O and memory in bins of equal width. */
#include "base/formats/io.h"
#include "output/stages/stage.h"

#include <math.h>

/* Large jobs get fewer, wider bins, which bounds the table. */
enum { ROWS_FOR_THE_JOB = 1 << 21, FEWEST_BINS = 16 };

struct row {
    int32_t rank;
    double start, end, mpi_time;
    int64_t bytes, rss;
    double io_time;
    uint64_t bytes_read, bytes_written;
};

static const struct rs_column columns[] = {
    RS_COLUMN(struct row, rank, "", "rank in the world"),
    RS_COLUMN(struct row, start, "s", "of the bin, from the rank's return from MPI_Init"),
    RS_COLUMN(struct row, end, "s", "of the bin"),
    RS_COLUMN(struct row, mpi_time, "s", "in MPI calls, summed over threads"),
    RS_COLUMN(struct row, bytes, "B", "sent and received"),
    RS_COLUMN(struct row, rss, "B", "resident memory; -1 if it was not read during the bin"),
    RS_COLUMN(struct row, io_time, "s", "in file calls, MPI's too, summed over threads"),
    RS_COLUMN(struct row, bytes_read, "B", "from files"),
    RS_COLUMN(struct row, bytes_written, "B", "to files"),
};

/* Ticks count from the record's start. */
struct bins {
    uint64_t length, width;
    size_t count;
    struct rs_timeline_bin sums[RS_TIMELINE_BINS]; /* of each bin, not running totals */
    struct rs_io_bin io[RS_TIMELINE_BINS];
};

static size_t bin_at(const struct bins *bins, uint64_t tick)
{
    return tick < bins->length ? tick / bins->width : bins->count - 1;
}

static uint64_t bin_end(const struct bins *bins, size_t bin)
{
    return bin + 1 < bins->count ? (bin + 1) * bins->width : bins->length;
}

static uint64_t growth(uint64_t before, uint64_t after)
{
    return after > before ? after - before : 0;
}

static void add_thread(struct bins *bins, const struct rs_timeline_block *timeline,
                       const struct rs_thread_row *thread)
{
    struct rs_timeline_bin before = {0};
    size_t closed = RS_BLOCK_ITEMS(timeline, bins);
    for (size_t i = 0; i <= closed; i++) {
        struct rs_timeline_bin after =
            i < closed ? timeline->bins[i]
                       : (struct rs_timeline_bin){rs_mpi_ticks(thread), thread->bytes, 0};
        struct rs_timeline_bin *sum = &bins->sums[bin_at(bins, i * timeline->bin_ticks)];
        sum->call_ticks += growth(before.call_ticks, after.call_ticks);
        sum->bytes += growth(before.bytes, after.bytes);
        sum->rss = after.rss > sum->rss ? after.rss : sum->rss;
        before = after;
    }
}

static void add_call_in_flight(struct bins *bins, uint64_t since)
{
    for (size_t bin = bin_at(bins, since); bin < bins->count; bin++) {
        uint64_t start = bin * bins->width;
        bins->sums[bin].call_ticks += growth(start > since ? start : since, bin_end(bins, bin));
    }
}

/* 0 if the rank has no timeline. */
static uint64_t choose_width(const struct rs_rank *rank, uint64_t length, int32_t world_size)
{
    uint64_t most_bins =
        (uint64_t)fmin(RS_TIMELINE_BINS, fmax(FEWEST_BINS, ROWS_FOR_THE_JOB / (double)world_size));
    uint64_t width = 0;
    RS_VIEW_EACH (rank->view, RS_BLOCK_TIMELINE, struct rs_timeline_block, timeline) {
        width = timeline->bin_ticks > width ? timeline->bin_ticks : width;
    }
    RS_VIEW_EACH (rank->view, RS_BLOCK_IO_THREAD, struct rs_io_thread_block, io) {
        if (io->origin == rank->view->header->start_tick && io->bin_ticks > width)
            width = io->bin_ticks;
    }
    while (width && (length - 1) / width >= most_bins)
        width *= 2;
    return width;
}

static void add_threads(struct bins *bins, const struct rs_rank *rank)
{
    struct rs_index timelines = {.value_size = sizeof(uint32_t)};
    RS_VIEW_EACH (rank->view, RS_BLOCK_TIMELINE, struct rs_timeline_block, timeline) {
        uint32_t *id = rs_index_at(&timelines, &timeline->block.thread, sizeof(uint16_t));
        *id = timeline->block.id;
    }
    RS_VIEW_EACH (rank->view, RS_BLOCK_THREAD, struct rs_thread_row, thread) {
        const uint32_t *id = rs_index_find(&timelines, &thread->block.thread, sizeof(uint16_t));
        if (id)
            add_thread(bins,
                       RS_VIEW_GET(rank->view, *id, RS_BLOCK_TIMELINE, struct rs_timeline_block),
                       thread);
        const struct rs_call *call = rs_rank_call(rank, thread->in_flight.call);
        if (call && call->traits & RS_TRAIT_MPI && call->category != RS_CATEGORY_LIFECYCLE)
            add_call_in_flight(bins, growth(rank->view->header->start_tick, thread->call_start));
    }
    rs_index_free(&timelines);
}

static void add_files(struct bins *bins, const struct rs_view *view)
{
    RS_VIEW_EACH (view, RS_BLOCK_IO_THREAD, struct rs_io_thread_block, io) {
        for (size_t i = 0; io->origin == view->header->start_tick && i < RS_BLOCK_ITEMS(io, bins);
             i++)
            rs_io_bin_add(&bins->io[bin_at(bins, i * io->bin_ticks)], io->bins[i]);
    }
}

struct state {
    struct rs_table *table;
};

static void begin(void *state, struct rs_job *job)
{
    ((struct state *)state)->table =
        RS_JOB_TABLE(job, "timeline", "a stretch of a rank's run", columns);
}

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    struct bins bins = {.length = growth(rank->view->header->start_tick, rank->end_tick)};
    bins.width = bins.length ? choose_width(rank, bins.length, job->world_size) : 0;
    if (!bins.width)
        return;
    bins.count = (bins.length - 1) / bins.width + 1;
    add_threads(&bins, rank);
    add_files(&bins, rank->view);
    for (size_t bin = 0; bin < bins.count; bin++) {
        const struct rs_timeline_bin *sum = &bins.sums[bin];
        rs_table_append(((struct state *)state)->table,
                        &(struct row){rank->rank, rs_rank_seconds(rank, bin * bins.width),
                                      rs_rank_seconds(rank, bin_end(&bins, bin)),
                                      rs_rank_seconds(rank, sum->call_ticks), (int64_t)sum->bytes,
                                      sum->rss ? (int64_t)sum->rss : -1,
                                      rs_rank_seconds(rank, bins.io[bin].ticks),
                                      bins.io[bin].bytes[RS_READ], bins.io[bin].bytes[RS_WRITE]});
    }
}

const struct rs_stage rs_timeline_stage = {sizeof(struct state), .begin = begin, .rank = add_rank};

/* The tables sizes and size_totals. */
#include "output/stages/stages.h"
#include "output/stages/tables/columns.h"

struct row {
    int32_t rank;
    rs_text function, direction;
    int64_t min_bytes, max_bytes;
    uint64_t messages;
    rs_text quality;
};

static const struct rs_column columns[] = {
    RS_RANK_COLUMN(struct row),
    RS_TEXT_COLUMN(struct row, function, "the function that started the transfers"),
    RS_TEXT_COLUMN(struct row, direction, "sent or received"),
    RS_COLUMN(struct row, min_bytes, "B", "the smallest size in this bucket"),
    RS_COLUMN(struct row, max_bytes, "B", "the largest size in this bucket"),
    RS_COLUMN(struct row, messages, "", "messages of those sizes"),
    RS_QUALITY_COLUMN(struct row),
};

struct histogram {
    rs_text function;
    unsigned quality;
    uint64_t messages[2][RS_SIZE_BUCKETS]; /* sent, received */
};

struct state {
    struct rs_table *table;
    struct rs_index of_rank, of_job; /* histograms by function */
};

static void begin(void *memory, struct rs_job *job, const struct rs_rank *first)
{
    (void)first;
    struct state *state = memory;
    state->table = RS_JOB_TABLE(job, "sizes", "messages by size, in powers of two", columns);
    state->of_rank.value_size = state->of_job.value_size = sizeof(struct histogram);
}

static void add_sizes(struct rs_index *index, const struct rs_rank *rank,
                      const struct rs_sizes_row *row)
{
    rs_text function = rs_rank_function(rank, row->function);
    struct histogram *histogram = rs_index_at(index, &function, sizeof function);
    histogram->function = function;
    if (rank->quality & RS_QUALITY_DROPPED || (row->shared && rank->threads > 1))
        histogram->quality |= RS_QUALITY_DROPPED;
    histogram->quality |= rank->quality & RS_QUALITY_UNSEEN;
    for (int bucket = 0; bucket < RS_SIZE_BUCKETS; bucket++) {
        histogram->messages[0][bucket] += row->sent[bucket];
        histogram->messages[1][bucket] += row->received[bucket];
    }
}

static void write_buckets(struct rs_table *table, struct row row, const uint64_t messages[])
{
    for (int bucket = 0; bucket < RS_SIZE_BUCKETS; bucket++) {
        row.min_bytes = (int64_t)((UINT64_C(1) << bucket) / 2);
        row.max_bytes = (int64_t)((UINT64_C(1) << bucket) - 1);
        row.messages = messages[bucket];
        if (row.messages)
            rs_table_append(table, &row);
    }
}

static void write_histograms(struct rs_table *table, const struct rs_index *index, int32_t rank)
{
    const rs_text directions[] = {rs_intern("sent"), rs_intern("received")};
    const struct histogram *histograms = index->values;
    for (uint32_t i = 0; i < index->count; i++)
        for (size_t way = 0; way < RS_COUNT_OF(directions); way++)
            write_buckets(table,
                          (struct row){rank, histograms[i].function, directions[way], 0, 0, 0,
                                       rs_quality_text(histograms[i].quality)},
                          histograms[i].messages[way]);
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    (void)job;
    struct state *state = memory;
    rs_index_clear(&state->of_rank);
    RS_VIEW_EACH (rank->view, RS_BLOCK_SIZES, struct rs_sizes_row, row) {
        add_sizes(&state->of_rank, rank, row);
        add_sizes(&state->of_job, rank, row);
    }
    write_histograms(state->table, &state->of_rank, rank->rank);
}

static void end(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    struct rs_table *table = rs_job_table(job, "size_totals", "the job's messages by size",
                                          columns + 1, RS_COUNT_OF(columns) - 1);
    write_histograms(table, &state->of_job, -1);
}

static void release(void *memory)
{
    struct state *state = memory;
    rs_index_free(&state->of_rank);
    rs_index_free(&state->of_job);
}

const struct rs_stage rs_sizes_stage = {sizeof(struct state), begin, add_rank, end, NULL, release};

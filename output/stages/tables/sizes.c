/* The tables sizes and size_totals. */
#include "output/stages/stage.h"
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

struct count {
    rs_text function;
    int16_t direction, bucket; /* the first is 0 for sent */
    unsigned quality;
    uint64_t messages;
};

static const struct rs_field fields[] = {
    RS_TEXT_FIELD(struct count, function, KEY), RS_FIELD(struct count, direction, KEY),
    RS_FIELD(struct count, bucket, KEY),        RS_FIELD(struct count, quality, OR),
    RS_FIELD(struct count, messages, SUM),
};

struct state {
    struct rs_table *table;
    struct rs_totals *of_rank, *of_job;
};

static void begin(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    state->table = RS_JOB_TABLE(job, "sizes", "messages by size, in powers of two", columns);
    state->of_rank = RS_JOB_TOTALS(job, struct count, fields, RS_FOR_THIS_NODE);
    state->of_job = RS_JOB_TOTALS(job, struct count, fields, RS_FOR_END);
}

static int by_function_and_size(const void *left, const void *right)
{
    const struct count *a = left, *b = right;
    if (a->function != b->function)
        return strcmp(rs_string(a->function), rs_string(b->function));
    return a->direction != b->direction ? a->direction - b->direction : a->bucket - b->bucket;
}

static void write_counts(struct rs_table *table, struct rs_totals *counts, int32_t rank)
{
    const rs_text directions[] = {rs_intern("sent"), rs_intern("received")};
    rs_totals_sort(counts, by_function_and_size);
    RS_EACH (counts, struct count, count) {
        uint64_t limit = UINT64_C(1) << count->bucket;
        rs_table_append(table, &(struct row){rank, count->function, directions[count->direction],
                                             (int64_t)(limit / 2), (int64_t)(limit - 1),
                                             count->messages, rs_quality_text(count->quality)});
    }
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    (void)job;
    struct state *state = memory;
    rs_totals_clear(state->of_rank);
    RS_VIEW_EACH (rank->view, RS_BLOCK_SIZES, struct rs_sizes_row, row) {
        struct count count = {.function = rs_rank_function(rank, row->function),
                              .quality =
                                  (rank->quality & RS_QUALITY_TOO_LOW) |
                                  (row->shared && rank->threads > 1 ? RS_QUALITY_DROPPED : 0)};
        for (count.direction = 0; count.direction < 2; count.direction++)
            for (count.bucket = 0; count.bucket < RS_SIZE_BUCKETS; count.bucket++)
                if ((count.messages = (count.direction ? row->received : row->sent)[count.bucket]))
                    rs_totals_add(state->of_rank, rank->rank, &count);
    }
    write_counts(state->table, state->of_rank, rank->rank);
    RS_EACH (state->of_rank, struct count, count)
        rs_totals_add(state->of_job, rank->rank, count);
}

static void end(void *memory, struct rs_job *job)
{
    struct rs_table *table = rs_job_table(job, "size_totals", "the job's messages by size",
                                          columns + 1, RS_COUNT_OF(columns) - 1);
    write_counts(table, ((struct state *)memory)->of_job, -1);
}

const struct rs_stage rs_sizes_stage = {sizeof(struct state), .begin = begin, .rank = add_rank,
                                        .end = end};

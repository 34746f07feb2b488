/* The table `census`, and a finding if the program starts many threads. */
#include "output/stages/stage.h"
#include "base/formats/census.h"
#include "output/findings/findings.h"

enum { MANY = 10 };

struct row {
    int32_t rank;
    uint64_t threads;
};

static const struct rs_column columns[] = {
    RS_COLUMN(struct row, rank, "", "rank in the world"),
    RS_COLUMN(struct row, threads, "", "how many threads it has had"),
};

static const struct rs_field busiest_fields[] = {
    RS_FIELD(struct row, threads, MOST),
    RS_FIELD(struct row, rank, ALONG),
};

struct census {
    struct rs_table *table;
    struct rs_totals *busiest;
};

static void begin(void *state, struct rs_job *job)
{
    struct census *census = state;
    census->table = RS_JOB_TABLE(job, "census", "a rank's threads", columns);
    census->busiest = RS_JOB_TOTALS(job, struct row, busiest_fields, RS_FOR_END);
}

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    (void)job;
    const struct census *census = state;
    struct row row = {.rank = rank->rank};
    RS_VIEW_EACH (rank->view, RS_BLOCK_CENSUS, struct rs_census_row, block)
        row.threads += block->threads;
    if (!row.threads)
        return;
    rs_table_append(census->table, &row);
    rs_totals_add(census->busiest, rank->rank, &row);
}

static void judge(void *state, struct rs_job *job)
{
    const struct census *census = state;
    const struct row *busiest = census->busiest->items;
    if (busiest->threads < MANY)
        return;
    struct rs_finding finding = {.kind = "many_threads",
                                 .evidence = rs_intern("A rank starts many threads."),
                                 .advice = rs_intern("Keep them in a pool.")};
    rs_ranges_add(&finding.ranks, busiest->rank, busiest->rank);
    rs_finding_add(job, &finding);
}

const struct rs_stage rs_census_stage = {sizeof(struct census), .begin = begin, .rank = add_rank,
                                         .judge = judge};

/* The table functions: what each function that was called means. */
#include "output/stages/stage.h"

struct row {
    rs_text function, activity, category, traits;
};

static const struct rs_column columns[] = {
    RS_TEXT_COLUMN(struct row, function, "the function called, in C's spelling"),
    RS_TEXT_COLUMN(struct row, activity, "what its time counts as: mpi, io, openmp or upc"),
    RS_TEXT_COLUMN(struct row, category, "what it does, such as send, wait or collective"),
    RS_TEXT_COLUMN(struct row, traits, "such as collective, poll and blocking, joined by commas"),
};

static const struct rs_field fields[] = {
    RS_TEXT_FIELD(struct row, function, KEY),
    RS_TEXT_FIELD(struct row, activity, FIRST),
    RS_TEXT_FIELD(struct row, category, FIRST),
    RS_TEXT_FIELD(struct row, traits, FIRST),
};

struct state {
    struct rs_totals *rows;
};

static void begin(void *state, struct rs_job *job)
{
    ((struct state *)state)->rows = RS_JOB_TOTALS(job, struct row, fields, RS_FOR_END);
}

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    (void)job;
    struct rs_totals *rows = ((struct state *)state)->rows;
    for (const struct rs_call *call = rank->calls; call < rank->calls + rank->call_count; call++)
        if (!rs_totals_find(rows, &call->function))
            rs_totals_add(rows, rank->rank,
                          &(struct row){call->function, rs_activity_text(call->activity),
                                        rs_category_text(call->category),
                                        rs_traits_text(call->traits)});
}

static void end(void *state, struct rs_job *job)
{
    struct rs_table *table =
        RS_JOB_TABLE(job, "functions", "each function that was called", columns);
    RS_EACH (((struct state *)state)->rows, struct row, row)
        rs_table_append(table, row);
}

const struct rs_stage rs_functions_stage = {sizeof(struct state), .begin = begin, .rank = add_rank,
                                            .end = end};

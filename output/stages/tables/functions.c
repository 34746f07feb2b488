/* The table functions: what each function that was called means. */
#include "output/stages/stages.h"

struct row {
    rs_text function, activity, category, traits;
};

static const struct rs_column columns[] = {
    RS_TEXT_COLUMN(struct row, function, "the function called, in C's spelling"),
    RS_TEXT_COLUMN(struct row, activity, "what its time counts as: mpi, io, openmp or upc"),
    RS_TEXT_COLUMN(struct row, category, "what it does, such as send, wait or collective"),
    RS_TEXT_COLUMN(struct row, traits, "such as collective, poll and blocking, joined by commas"),
};

struct state {
    struct rs_table *table;
    struct rs_index seen;
};

static void begin(void *memory, struct rs_job *job, const struct rs_rank *first)
{
    (void)first;
    struct state *state = memory;
    state->table = RS_JOB_TABLE(job, "functions", "each function that was called", columns);
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    (void)job;
    struct state *state = memory;
    for (const struct rs_call *call = rank->calls; call < rank->calls + rank->call_count; call++) {
        uint32_t known = state->seen.count;
        if (rs_index_add(&state->seen, &call->function, sizeof call->function) == known)
            rs_table_append(state->table,
                            &(struct row){call->function, rs_activity_text(call->activity),
                                          rs_category_text(call->category),
                                          rs_traits_text(call->traits)});
    }
}

static void release(void *memory)
{
    rs_index_free(&((struct state *)memory)->seen);
}

const struct rs_stage rs_functions_stage = {
    .state_size = sizeof(struct state), .begin = begin, .rank = add_rank, .release = release};

#include "output/merge/job.h"

#include "base/command/memory.h"
#include "output/hdf5/digest.h"
#include "output/summary/fit.h"

#include <math.h>
#include <stdlib.h>

enum { FINDINGS_PLACE = 25, LAST_PLACE = 100 };

const struct rs_stage *const rs_stages[RS_STAGES] = {
#define RS_STAGE(name) &rs_##name##_stage,
#include "output/stages/stages.def"
#undef RS_STAGE
};

struct census {
    int32_t ranks, finished;
    double longest, summed;
};

static const struct rs_field census_fields[] = {
    RS_FIELD(struct census, ranks, SUM),
    RS_FIELD(struct census, finished, SUM),
    RS_FIELD(struct census, longest, MOST),
    RS_FIELD(struct census, summed, SUM),
};

static const struct rs_field brief_fields[] = {
    RS_TEXT_FIELD(struct rs_rank_brief, host, FIRST),
    RS_TEXT_FIELD(struct rs_rank_brief, state, FIRST),
    RS_TEXT_FIELD(struct rs_rank_brief, cpuset, FIRST),
};

static const struct rs_field position_fields[] = {
    RS_TEXT_FIELD(struct rs_position, call, FIRST),
    RS_TEXT_FIELD(struct rs_position, site, FIRST),
    RS_TEXT_FIELD(struct rs_position, region, FIRST),
    RS_TEXT_FIELD(struct rs_position, path, FIRST),
    RS_TEXT_FIELD(struct rs_position, caller, FIRST),
    RS_TEXT_FIELD(struct rs_position, stack, FIRST),
    RS_TEXT_FIELD(struct rs_position, line, FIRST),
};

static struct rs_whole_job *whole_of(const struct rs_job *job)
{
    return (struct rs_whole_job *)job;
}

void *rs_job_state(const struct rs_job *job, const struct rs_stage *stage)
{
    size_t i = 0;
    while (rs_stages[i] != stage)
        i++;
    return whole_of(job)->states[i];
}

struct rs_rank_brief *rs_job_rank(const struct rs_job *job, int32_t rank)
{
    size_t guess = job->rank_count ? (size_t)rank - (size_t)job->ranks->rank : 0;
    if (guess < job->rank_count && whole_of(job)->briefs->ranks[guess] == rank)
        return &job->ranks[guess];
    return rs_list_find(whole_of(job)->briefs, rank, NULL);
}

const struct rs_position *rs_job_position(const struct rs_job *job, int32_t rank)
{
    return rs_list_find(whole_of(job)->positions, rank, NULL);
}

struct rs_table *rs_job_table(struct rs_job *job, const char *name, const char *description,
                              const struct rs_column *columns, size_t column_count)
{
    struct rs_whole_job *whole = whole_of(job);
    struct rs_table *table =
        rs_tables_add(&whole->tables, name, description, columns, column_count);
    if (whole->file)
        table->digest = rs_digest_table(rs_file_digest(whole->file), name, columns, column_count);
    return table;
}

struct rs_totals *rs_job_totals(struct rs_job *job, size_t size, const struct rs_field *fields,
                                size_t field_count, enum rs_needed needed)
{
    struct rs_totals *totals = rs_totals_new(size, fields, field_count);
    rs_exchange_add(&whole_of(job)->exchange,
                    (struct rs_cargo){totals, NULL, needed, needed < RS_FOR_END});
    return totals;
}

struct rs_list *rs_job_list(struct rs_job *job, size_t size, const struct rs_field *fields,
                            size_t field_count, enum rs_needed needed)
{
    struct rs_list *list = rs_list_new(size, fields, field_count);
    rs_exchange_add(&whole_of(job)->exchange,
                    (struct rs_cargo){NULL, list, needed, needed < RS_FOR_END});
    return list;
}

void rs_job_ask(struct rs_job *job, int32_t rank)
{
    if (rank >= 0 && rank < job->world_size)
        rs_index_add(&whole_of(job)->exchange.asked, &rank, sizeof rank);
}

struct rs_spill *rs_job_spill(struct rs_job *job)
{
    return rs_spill_new(&whole_of(job)->spills);
}

void rs_job_set_text(struct rs_job *job, const char *name, const char *value)
{
    rs_file_set_text(whole_of(job)->file, name, value);
}

void rs_job_set_integer(struct rs_job *job, const char *name, int64_t value)
{
    rs_file_set_integer(whole_of(job)->file, name, value);
}

void rs_job_set_real(struct rs_job *job, const char *name, double value)
{
    rs_file_set_real(whole_of(job)->file, name, value);
}

void rs_job_begin(struct rs_whole_job *whole)
{
    struct rs_job *job = &whole->job;
    whole->briefs = RS_JOB_TEXT_LIST(job, struct rs_rank_brief, brief_fields, RS_FOR_END);
    whole->positions = RS_JOB_TEXT_LIST(job, struct rs_position, position_fields, RS_FOR_END);
    whole->census = RS_JOB_TOTALS(job, struct census, census_fields, RS_FOR_SHARED);
    for (size_t i = 0; i < RS_STAGES; i++)
        whole->states[i] = rs_allocate(1, rs_stages[i]->state_size);
    whole->tables = (struct rs_tables){.exchange = &whole->exchange, .spills = &whole->spills};
    RS_JOB_TAKE_STEP(whole, begin);
    rs_tables_begin(&whole->tables);
}

void rs_job_add(struct rs_whole_job *whole, const struct rs_rank *rank)
{
    struct rs_job *job = &whole->job;
    rs_list_add(whole->briefs, rank->rank,
                &(struct rs_rank_brief){rank->rank, rank->host, rank->state, 0, 1, NAN,
                                        rank->wall_time, rank->mpi_time, rank->thread_mpi_time});
    rs_tables_add_rank(&whole->tables, rank->rank);
    if (!rank->finished)
        rs_list_add(whole->positions, rank->rank, &rank->position);
    rs_totals_add(whole->census, rank->rank,
                  &(struct census){1, rank->finished, rank->wall_time, rank->wall_time});
    job->ranks = whole->briefs->items;
    job->rank_count = whole->briefs->count;
    for (size_t i = 0; i < RS_STAGES; i++)
        if (rs_stages[i]->rank)
            rs_stages[i]->rank(whole->states[i], job, rank);
}

void rs_job_take_step(struct rs_whole_job *whole, size_t step_offset)
{
    struct rs_job *job = &whole->job;
    const struct census *census = whole->census->items;
    job->ranks = whole->briefs->items;
    job->rank_count = whole->briefs->count;
    job->recorded = (size_t)census->ranks;
    job->complete = census->finished == job->world_size;
    job->wall_time = census->longest;
    job->summed_wall_time = census->summed;
    for (size_t i = 0; i < RS_STAGES; i++) {
        rs_step *step = *(rs_step *const *)((const char *)rs_stages[i] + step_offset);
        if (step)
            step(whole->states[i], job);
    }
}

/* The head, the split of the time, the findings, the legend, and counters, which were asked for. */
static bool is_essential(size_t place)
{
    return place <= FINDINGS_PLACE || place == LAST_PLACE ||
           place == (size_t)rs_counters_stage.summary_place;
}

static bool print_place(void *context, size_t place, size_t rows, FILE *out)
{
    struct rs_whole_job *whole = context;
    whole->job.summary_rows = rows;
    for (size_t i = 0; i < RS_STAGES; i++)
        if (rs_stages[i]->summary && (size_t)rs_stages[i]->summary_place == place)
            rs_stages[i]->summary(whole->states[i], &whole->job, out);
    return is_essential(place);
}

char *rs_job_summary(struct rs_whole_job *whole)
{
    return rs_summary_fit(&(struct rs_summary_parts){LAST_PLACE + 1, print_place, whole});
}

void rs_job_release(struct rs_whole_job *whole)
{
    for (size_t i = 0; i < RS_STAGES; i++) {
        if (rs_stages[i]->release)
            rs_stages[i]->release(whole->states[i]);
        free(whole->states[i]);
    }
    rs_tables_free(&whole->tables);
    rs_exchange_free(&whole->exchange);
    rs_spills_free(&whole->spills);
}

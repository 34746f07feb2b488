#include "output/stages/stacks/paths.h"

#include "base/command/memory.h"
#include "output/stages/stacks/thin.h"
#include "output/stages/tables/columns.h"

#include <stdlib.h>

enum {
    ROW_BUDGET = 1 << 20,
    TEXT_BUDGET = 32 << 20, /* bytes */
    TEXT_OVERHEAD = 64,
};

struct row {
    int32_t rank, thread;
    rs_text region, site;
    uint64_t hash;
    uint64_t samples;
    double time;
    rs_text stack, activity, quality;
    unsigned flags;
    uint32_t communicates;
    /* In the spill, the node's first row with a hash is followed by this many routines. */
    uint32_t first, depth;
};

static const struct rs_column columns[] = {
    RS_RANK_COLUMN(struct row),
    RS_THREAD_COLUMN(struct row),
    RS_TEXT_COLUMN(struct row, region, "path of the innermost region; empty outside all"),
    RS_TEXT_COLUMN(struct row, stack, "the functions, outermost first, joined by ;"),
    RS_TEXT_COLUMN(struct row, activity, "compute, or that of the wrapped call that it ends in"),
    RS_TEXT_COLUMN(struct row, site, "where that call was made"),
    RS_COLUMN(struct row, time, "s", "CPU time with just this stack"),
    RS_COLUMN(struct row, samples, "", "that had this stack"),
    RS_QUALITY_COLUMN(struct row),
};

struct weight {
    uint64_t hash;
    double time;
};

static const struct rs_field weight_fields[] = {RS_FIELD(struct weight, hash, KEY),
                                                RS_FIELD(struct weight, time, SUM)};

struct known {
    rs_text text;
    unsigned flags;
    struct rs_reach reach;
};

void rs_paths_begin(struct rs_paths_part *paths, struct rs_job *job)
{
    paths->table = RS_JOB_TABLE(job, "stacks", "a thread's call path, by sample", columns);
    paths->weights = RS_JOB_TOTALS(job, struct weight, weight_fields, RS_FOR_SHARED);
    paths->spill = rs_job_spill(job);
    paths->known.value_size = sizeof(struct known);
}

/* Stacks that differ only in their line become one row. */
static void sum_rows(struct rs_index *rows, const struct rs_samples *samples)
{
    for (const struct rs_stack *stack = samples->stacks; stack < samples->stacks + samples->count;
         stack++) {
        const uint64_t key[] = {stack->hash, (uint64_t)stack->region << 32 | stack->site,
                                (uint64_t)stack->thread << 32 | stack->activity};
        struct row *row = rs_index_at(rows, key, sizeof key);
        if (!row->depth)
            *row = (struct row){.rank = samples->rank,
                                .thread = stack->thread,
                                .region = stack->region,
                                .site = stack->site,
                                .hash = stack->hash,
                                .activity = stack->activity,
                                .communicates = stack->communicates,
                                .first = stack->first,
                                .depth = stack->depth};
        row->samples += stack->samples;
        row->time += stack->time;
        row->flags |= stack->quality;
    }
}

static void keep_row(struct rs_paths_part *paths, struct row row, const uint32_t *routines)
{
    uint32_t known = paths->weights->count;
    if (rs_totals_add(paths->weights, row.rank, &(struct weight){row.hash, row.time}) < known)
        row.depth = 0;
    rs_spill_write(paths->spill, &row, sizeof row);
    if (row.depth)
        rs_spill_write(paths->spill, routines + row.first, row.depth * sizeof *routines);
    paths->row_count++;
}

void rs_paths_add(struct rs_paths_part *paths, const struct rs_job *job,
                  const struct rs_samples *samples)
{
    struct rs_index index = {.value_size = sizeof(struct row)};
    sum_rows(&index, samples);
    struct row *rows = index.values;
    double *times = rs_allocate(index.count, sizeof *times);
    for (uint32_t i = 0; i < index.count; i++)
        times[i] = rows[i].time;
    double step = rs_thin(times, index.count, rs_rows_for_rank(ROW_BUDGET, job->world_size),
                          (uint32_t)samples->rank);
    for (uint32_t i = 0; i < index.count; i++) {
        rows[i].flags |= times[i] <= step ? RS_QUALITY_THINNED : 0;
        rows[i].time = times[i];
        if (times[i] > 0)
            keep_row(paths, rows[i], samples->routines);
    }
    free(times);
    rs_index_free(&index);
}

/* Each stack may have the share of the budget that it has of the job's time. */
static void learn(struct known *known, const struct row *row, const uint32_t *routines,
                  double share)
{
    size_t length = 0;
    for (uint32_t i = 0; i < row->depth && length < RS_LONGEST_STACK_TEXT; i++)
        length += rs_routine(routines[i])->length + 1;
    if ((double)(length + TEXT_OVERHEAD) <= share * TEXT_BUDGET) {
        known->text = rs_path_text(routines, row->depth, row->flags & RS_QUALITY_CUT);
    } else {
        known->text = rs_intern_format("(other);%s", rs_string(rs_routine(*routines)->name));
        known->flags = RS_QUALITY_FOLDED;
    }
}

void rs_paths_write(struct rs_paths_part *paths, double job_time, struct rs_callers_part *callers)
{
    rs_text activities[RS_ACTIVITIES];
    for (unsigned activity = 0; activity < RS_ACTIVITIES; activity++)
        activities[activity] = rs_activity_text(activity);
    rs_spill_seek(paths->spill, 0);
    struct row row;
    for (size_t i = 0; i < paths->row_count && rs_spill_read(paths->spill, &row, sizeof row); i++) {
        struct known *known = rs_index_at(&paths->known, &row.hash, sizeof row.hash);
        uint32_t routines[RS_PATH_LIMIT];
        if (row.depth && !rs_spill_read(paths->spill, routines, row.depth * sizeof *routines))
            return;
        const struct weight *weight = row.depth ? rs_totals_find(paths->weights, &row.hash) : NULL;
        if (weight)
            learn(known, &row, routines, weight->time / job_time);
        if (weight && row.communicates)
            known->reach = rs_callers_reach(callers, routines, row.depth);
        if (row.communicates && row.site)
            rs_callers_add(callers, row.rank, row.site, known->reach, row.time, row.samples);
        row.stack = known->text;
        row.activity = activities[row.activity];
        row.quality = rs_quality_text(row.flags | known->flags |
                                      (row.samples < RS_FEW_SAMPLES ? RS_QUALITY_FEW_SAMPLES : 0));
        rs_table_append(paths->table, &row);
    }
}

void rs_paths_release(struct rs_paths_part *paths)
{
    rs_index_free(&paths->known);
}

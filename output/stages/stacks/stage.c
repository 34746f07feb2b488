/* Which code the time went to, from the samples. This file has the table sampling and the note. */
#include "base/command/print.h"
#include "output/stages/stacks/stacks.h"
#include "output/stages/tables/columns.h"

#include <math.h>
#include <string.h>

struct thread_row {
    int32_t rank, thread;
    rs_text method;
    uint64_t samples;
    double time, cpu_time, kernel_time;
};

static const struct rs_column thread_columns[] = {
    RS_RANK_COLUMN(struct thread_row),
    RS_THREAD_COLUMN(struct thread_row),
    RS_TEXT_COLUMN(struct thread_row, method, "perf or timer"),
    RS_COLUMN(struct thread_row, samples, "", "how many were taken"),
    RS_COLUMN(struct thread_row, time, "s", "the CPU time that they stand for"),
    RS_COLUMN(struct thread_row, cpu_time, "s", "all of the thread's CPU time meanwhile"),
    RS_COLUMN(struct thread_row, kernel_time, "s",
              "the kernel's part of that, which is not sampled"),
};

static const struct rs_field sampling_fields[] = {
    RS_FIELD(struct rs_sampling, time, SUM),         RS_FIELD(struct rs_sampling, work_time, SUM),
    RS_FIELD(struct rs_sampling, cpu_time, SUM),     RS_FIELD(struct rs_sampling, samples, SUM),
    RS_FIELD(struct rs_sampling, work_samples, SUM), RS_FIELD(struct rs_sampling, ranks_on, SUM),
    RS_FIELD(struct rs_sampling, ranks_off, SUM),    RS_FIELD(struct rs_sampling, has_regions, OR),
    RS_TEXT_FIELD(struct rs_sampling, advice, MOST), RS_TEXT_FIELD(struct rs_sampling, gap, MOST),
};

static void begin(void *state, struct rs_job *job)
{
    struct rs_stacks *stacks = state;
    rs_code_begin(&stacks->code, job);
    rs_paths_begin(&stacks->paths, job);
    rs_callers_begin(&stacks->callers, job, &stacks->code);
    stacks->sampling = RS_JOB_TOTALS(job, struct rs_sampling, sampling_fields, RS_FOR_SHARED);
    stacks->threads = RS_JOB_TABLE(job, "sampling", "how a thread was sampled", thread_columns);
}

/* Returns the CPU time that no sample stands for. */
static double add_threads(struct rs_stacks *stacks, const struct rs_rank *rank, const char *method)
{
    double rest = 0, kernel = 0;
    RS_VIEW_EACH (rank->view, RS_BLOCK_SAMPLED_THREAD, struct rs_sampled_thread_row, thread) {
        struct thread_row row = {rank->rank,
                                 thread->block.thread,
                                 rs_intern(method),
                                 thread->samples,
                                 (double)thread->sampled_ns * 1e-9,
                                 (double)thread->cpu_ns * 1e-9,
                                 (double)thread->kernel_ns * 1e-9};
        rs_table_append(stacks->threads, &row);
        rest += row.cpu_time - row.time;
        kernel += row.kernel_time;
    }
    rest = fmax(rest, 0);
    rs_code_add_rest(&stacks->code, rank->rank, "(kernel)", fmin(rest, kernel));
    rs_code_add_rest(&stacks->code, rank->rank, "(not sampled)", rest - kernel);
    return rest;
}

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    struct rs_stacks *stacks = state;
    const char *method = rs_view_fact(rank->view, "stacks");
    bool is_off = method && strcmp(method, "off") == 0;
    rs_text advice = rs_intern(rs_view_fact(rank->view, "stacks_advice"));
    struct rs_sampling sampling = {
        .ranks_on = method && !is_off,
        .ranks_off = is_off,
        .has_regions = rank->region_count > 0,
        .advice = is_off ? advice : 0,
        .gap = is_off ? 0 : advice,
    };
    rs_samples_load(&stacks->samples, rank);
    for (size_t i = 0; i < stacks->samples.count; i++) {
        const struct rs_stack *stack = &stacks->samples.stacks[i];
        sampling.time += stack->time;
        sampling.samples += stack->samples;
        sampling.work_time += stack->communicates ? 0 : stack->time;
        sampling.work_samples += stack->communicates ? 0 : stack->samples;
    }
    if (stacks->samples.count) {
        rs_code_add(&stacks->code, job, &stacks->samples);
        rs_paths_add(&stacks->paths, job, &stacks->samples);
    }
    sampling.cpu_time = sampling.time + add_threads(stacks, rank, method);
    rs_totals_add(stacks->sampling, rank->rank, &sampling);
}

static void write_stacks(void *state, struct rs_job *job)
{
    (void)job;
    struct rs_stacks *stacks = state;
    const struct rs_sampling *sampling = stacks->sampling->items;
    stacks->callers.work_time = sampling->work_time;
    rs_paths_write(&stacks->paths, sampling->time, &stacks->callers);
}

static rs_text note_of(const struct rs_sampling *sampling)
{
    const char *advice = rs_string(sampling->advice);
    if (sampling->ranks_off && !sampling->ranks_on)
        return rs_intern_format("Stacks were not sampled. %s", advice);
    if (sampling->ranks_off)
        return rs_intern_format("Stacks were not sampled on %d of %d ranks, which count as 0. %s",
                                sampling->ranks_off, sampling->ranks_off + sampling->ranks_on,
                                advice);
    if (sampling->ranks_on && sampling->work_samples < RS_FEW_SAMPLES)
        return rs_intern_format("Too few samples outside MPI (%s) to say which functions took the "
                                "time.%s%s",
                                rs_show_count((double)sampling->work_samples).text,
                                sampling->gap ? " " : "", rs_string(sampling->gap));
    return sampling->gap;
}

static void end(void *state, struct rs_job *job)
{
    struct rs_stacks *stacks = state;
    rs_code_end(&stacks->code, job);
    rs_callers_end(&stacks->callers);
    stacks->note = note_of(stacks->sampling->items);
    if (stacks->note)
        rs_job_note(job, "stacks", rs_string(stacks->note));
}

static void summary(void *state, const struct rs_job *job, FILE *out)
{
    rs_stacks_print(state, job, out);
}

static void release(void *state)
{
    struct rs_stacks *stacks = state;
    rs_samples_free(&stacks->samples);
    rs_code_release(&stacks->code);
    rs_paths_release(&stacks->paths);
    rs_callers_release(&stacks->callers);
}

const struct rs_stage rs_stacks_stage = {
    sizeof(struct rs_stacks), .begin = begin,     .rank = add_rank,
    .shared = write_stacks,   .end = end,         .summary = summary,
    .summary_place = 35,      .release = release,
};

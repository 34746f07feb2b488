#include "output/merge/merge.h"

#include "base/command/memory.h"
#include "output/files/destination.h"
#include "output/files/summary.h"
#include "output/hdf5/file.h"
#include "output/stages/stages.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* Analysis takes findings from the stages before it. Those after it use what others set late. */
static const struct rs_stage *const stages[] = {
    &rs_calls_stage,         &rs_regions_stage,   &rs_pairs_stage,    &rs_sizes_stage,
    &rs_communicators_stage, &rs_placement_stage, &rs_counters_stage, &rs_progress_stage,
    &rs_trace_stage,         &rs_analysis_stage,  &rs_ranks_stage,    &rs_run_stage,
    &rs_notes_stage,         &rs_functions_stage,
};
static const struct rs_stage *const summary_order[] = {
    &rs_run_stage,       &rs_analysis_stage, &rs_ranks_stage,    &rs_calls_stage, &rs_regions_stage,
    &rs_placement_stage, &rs_counters_stage, &rs_progress_stage, &rs_trace_stage, &rs_notes_stage,
};

struct rs_merge {
    struct rs_job job; /* first, so that a job leads to its merge */
    struct rs_merge_options options;
    void *states[RS_COUNT_OF(stages)];
    size_t rank_capacity, finished_ranks;
    struct rs_file *file; /* NULL until the first record */
    struct rs_spill *spills;
    struct rs_destination profile;
    const char *refusal; /* why the profile could not be written */
    struct rs_summary_target target;
};

static struct rs_merge *merge_of(const struct rs_job *job)
{
    return (struct rs_merge *)job;
}

void *rs_job_state(const struct rs_job *job, const struct rs_stage *stage)
{
    size_t i = 0;
    while (stages[i] != stage)
        i++;
    return merge_of(job)->states[i];
}

static int by_rank(const void *key, const void *brief)
{
    int32_t wanted = *(const int32_t *)key, held = ((const struct rs_rank_brief *)brief)->rank;
    return (wanted > held) - (wanted < held);
}

struct rs_rank_brief *rs_job_rank(const struct rs_job *job, int32_t rank)
{
    if (rank < 0 || !job->rank_count)
        return NULL;
    if ((size_t)rank < job->rank_count && job->ranks[rank].rank == rank)
        return &job->ranks[rank];
    return bsearch(&rank, job->ranks, job->rank_count, sizeof *job->ranks, by_rank);
}

struct rs_table *rs_job_table(struct rs_job *job, const char *name, const char *description,
                              const struct rs_column *columns, size_t column_count)
{
    return rs_file_table(merge_of(job)->file, name, description, columns, column_count);
}

/* Beside the profile, since a node's /tmp is often small, or is memory. */
struct rs_spill *rs_job_spill(struct rs_job *job)
{
    struct rs_merge *merge = merge_of(job);
    merge->spills =
        rs_spill_new(merge->refusal ? P_tmpdir : merge->profile.directory, merge->spills);
    return merge->spills;
}

void rs_job_set_text(struct rs_job *job, const char *name, const char *value)
{
    rs_file_set_text(merge_of(job)->file, name, value);
}

void rs_job_set_integer(struct rs_job *job, const char *name, int64_t value)
{
    rs_file_set_integer(merge_of(job)->file, name, value);
}

void rs_job_set_real(struct rs_job *job, const char *name, double value)
{
    rs_file_set_real(merge_of(job)->file, name, value);
}

struct rs_merge *rs_merge_begin(const struct rs_merge_options *options)
{
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    struct rs_merge *merge = rs_allocate(1, sizeof *merge);
    merge->options = *options;
    merge->job.options = &merge->options;
    for (size_t i = 0; i < RS_COUNT_OF(stages); i++)
        merge->states[i] = rs_allocate(1, stages[i]->state_size);
    return merge;
}

static void open_profile(struct rs_merge *merge, const struct rs_view *first, const char *chosen)
{
    rs_destination_choose(&merge->profile, first, chosen, RS_PRODUCT_PROFILE, &merge->options);
    merge->refusal = rs_destination_open(&merge->profile);
}

static void start(struct rs_merge *merge, const struct rs_rank *first)
{
    merge->job.world_size = first->view->header->world_size;
    rs_summary_target_choose(&merge->target, first->view, &merge->options);
    open_profile(merge, first->view, merge->options.output);
    /* Records are often collected because the job's own choice could not be written. */
    if (merge->refusal && !merge->options.output && !merge->options.at_finalize) {
        rs_destination_complain(&merge->profile, "profile", merge->refusal,
                                "; trying the current directory");
        rs_destination_free(&merge->profile);
        open_profile(merge, first->view, "./");
    }
    merge->file = rs_file_create(merge->profile.temporary);
    for (size_t i = 0; i < RS_COUNT_OF(stages); i++)
        if (stages[i]->begin)
            stages[i]->begin(merge->states[i], &merge->job, first);
}

static void note_rank(struct rs_merge *merge, const struct rs_rank *rank)
{
    struct rs_job *job = &merge->job;
    job->ranks =
        rs_reserve(job->ranks, &merge->rank_capacity, job->rank_count + 1, sizeof *job->ranks);
    job->ranks[job->rank_count++] = (struct rs_rank_brief){
        .rank = rank->rank,
        .host = rank->host,
        .wall_time = rank->wall_time,
        .mpi_time = rank->mpi_time,
        .thread_mpi_time = rank->thread_mpi_time,
        .wait_time = NAN,
        .cores = 1,
    };
    job->wall_time = fmax(job->wall_time, rank->wall_time);
    job->summed_wall_time += rank->wall_time;
    merge->finished_ranks += rank->finished;
    job->complete = merge->finished_ranks == (size_t)job->world_size;
}

const char *rs_merge_add(struct rs_merge *merge, const struct rs_view *view, bool alive)
{
    struct rs_job *job = &merge->job;
    if (merge->file && view->header->world_size != job->world_size)
        return "it belongs to a world of another size";
    if (merge->file && view->header->rank <= job->ranks[job->rank_count - 1].rank)
        return "its rank has a record already";

    struct rs_rank rank;
    rs_rank_load(&rank, view, alive);
    if (!merge->file)
        start(merge, &rank);
    note_rank(merge, &rank);
    for (size_t i = 0; i < RS_COUNT_OF(stages); i++)
        if (stages[i]->rank)
            stages[i]->rank(merge->states[i], job, &rank);
    rs_rank_free(&rank);
    return NULL;
}

static char *compose_summary(const struct rs_merge *merge)
{
    char *summary = NULL;
    size_t length = 0;
    FILE *out = rs_checked(open_memstream(&summary, &length));
    for (size_t i = 0; i < RS_COUNT_OF(summary_order); i++)
        if (summary_order[i]->summary)
            summary_order[i]->summary(rs_job_state(&merge->job, summary_order[i]), &merge->job,
                                      out);
    fclose(out);
    return rs_checked(summary);
}

/* Returns the profile's path, or NULL with the reason in merge->refusal. */
static char *finish_file(struct rs_merge *merge)
{
    int error = rs_file_close(merge->file), spill_error = rs_spills_close(merge->spills);
    merge->file = NULL;
    merge->spills = NULL;
    if (merge->refusal)
        return NULL;
    error = error ? error : spill_error;
    char *path = error ? NULL : rs_destination_commit(&merge->profile);
    if (!path)
        merge->refusal = strerror(error ? error : errno);
    else if (!merge->options.at_finalize && !merge->options.snapshot)
        rs_destination_remove_leftovers(&merge->profile);
    return path;
}

char *rs_merge_end(struct rs_merge *merge)
{
    char *path = NULL;
    if (merge->file) {
        for (size_t i = 0; i < RS_COUNT_OF(stages); i++)
            if (stages[i]->end)
                stages[i]->end(merge->states[i], &merge->job);
        char *summary = compose_summary(merge);
        rs_file_set_summary(merge->file, summary);
        path = finish_file(merge);
        rs_summary_target_print(&merge->target, summary, path);
        if (!path)
            rs_destination_complain(&merge->profile, "profile", merge->refusal, "");
        free(summary);
    }
    rs_merge_abandon(merge);
    return path;
}

void rs_merge_abandon(struct rs_merge *merge)
{
    bool started = merge->job.rank_count > 0;
    for (size_t i = 0; i < RS_COUNT_OF(stages); i++) {
        if (started && stages[i]->release)
            stages[i]->release(merge->states[i]);
        free(merge->states[i]);
    }
    if (merge->file)
        rs_file_close(merge->file);
    rs_spills_close(merge->spills);
    if (started)
        rs_destination_free(&merge->profile);
    rs_summary_target_free(&merge->target);
    free(merge->job.ranks);
    free(merge);
}

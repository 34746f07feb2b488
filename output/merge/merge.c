#include "output/merge/merge.h"

#include "base/command/memory.h"
#include "output/files/destination.h"
#include "output/files/summary.h"
#include "output/merge/job.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

struct rs_merge {
    struct rs_whole_job whole;
    struct rs_merge_options options;
    struct rs_destination profile;
    const char *refusal; /* why the profile could not be written */
    struct rs_summary_target target;
};

struct rs_merge *rs_merge_begin(const struct rs_merge_options *options)
{
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    struct rs_merge *merge = rs_allocate(1, sizeof *merge);
    merge->options = *options;
    merge->whole.job = (struct rs_job){.options = &merge->options, .is_root = true};
    rs_job_begin(&merge->whole);
    return merge;
}

static void open_profile(struct rs_merge *merge, const struct rs_view *first, const char *chosen)
{
    rs_destination_choose(&merge->profile, first, chosen, RS_PRODUCT_PROFILE, &merge->options);
    merge->refusal = rs_destination_open(&merge->profile);
}

static void start(struct rs_merge *merge, const struct rs_view *first)
{
    rs_summary_target_choose(&merge->target, first, &merge->options);
    open_profile(merge, first, merge->options.output);
    /* Records are often collected because the job's own choice could not be written. */
    if (merge->refusal && !merge->options.output && !merge->options.at_finalize) {
        rs_destination_complain(&merge->profile, "profile", merge->refusal,
                                "; trying the current directory");
        rs_destination_free(&merge->profile);
        open_profile(merge, first, "./");
    }
    merge->whole.file = rs_file_create(merge->profile.temporary);
    /* Beside the profile, since a node's /tmp is often small, or is memory. */
    merge->whole.spills.directory = merge->profile.directory;
}

const char *rs_merge_add(struct rs_merge *merge, const struct rs_view *view, bool alive)
{
    struct rs_job *job = &merge->whole.job;
    if (job->rank_count && view->header->world_size != job->world_size)
        return "it belongs to a world of another size";
    if (job->rank_count && view->header->rank <= job->ranks[job->rank_count - 1].rank)
        return "its rank has a record already";

    job->world_size = view->header->world_size;
    if (!job->rank_count)
        start(merge, view);
    struct rs_rank rank;
    rs_rank_load(&rank, view, alive);
    rs_job_add(&merge->whole, &rank);
    rs_rank_free(&rank);
    return NULL;
}

static int close_file(struct rs_whole_job *whole)
{
    rs_tables_close(whole->tables);
    int error = whole->file ? rs_file_close(whole->file) : 0;
    whole->tables = NULL;
    whole->file = NULL;
    return error ? error : whole->spills.error;
}

/* Returns the profile's path, or NULL with the reason in merge->refusal. */
static char *finish_file(struct rs_merge *merge)
{
    int error = close_file(&merge->whole);
    if (merge->refusal)
        return NULL;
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
    struct rs_whole_job *whole = &merge->whole;
    if (whole->file) {
        RS_JOB_TAKE_STEP(whole, node);
        rs_exchange_gather(&whole->exchange, RS_FOR_SHARED);
        RS_JOB_TAKE_STEP(whole, shared);
        rs_exchange_gather(&whole->exchange, RS_FOR_ANSWERED);
        RS_JOB_TAKE_STEP(whole, answered);
        rs_exchange_gather(&whole->exchange, RS_FOR_END);
        RS_JOB_TAKE_STEP(whole, end);
        RS_JOB_TAKE_STEP(whole, judge);
        char *summary = rs_job_summary(whole);
        rs_file_set_summary(whole->file, summary);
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
    close_file(&merge->whole);
    if (merge->profile.directory)
        rs_destination_free(&merge->profile);
    rs_summary_target_free(&merge->target);
    rs_job_release(&merge->whole);
    free(merge);
}

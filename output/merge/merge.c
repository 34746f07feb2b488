#include "output/merge/merge.h"

#include "base/command/memory.h"
#include "base/command/print.h"
#include "output/files/destination.h"
#include "output/files/summary.h"
#include "output/merge/job.h"
#include "output/read/frames.h"
#include "output/reduce/rows.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

struct rs_merge {
    struct rs_whole_job whole;
    struct rs_merge_options options;
    struct rs_link alone;
    struct rs_destination profile;
    const char *refusal; /* why the profile could not be written */
    struct rs_summary_target target;
};

struct rs_merge *rs_merge_begin(const struct rs_merge_options *options, struct rs_link *link)
{
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    struct rs_merge *merge = rs_allocate(1, sizeof *merge);
    merge->options = *options;
    merge->alone.parent = -1;
    link = merge->whole.exchange.link = link ? link : &merge->alone;
    merge->whole.job = (struct rs_job){.options = &merge->options, .is_root = link->parent < 0};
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
    if (!job->rank_count && job->is_root)
        start(merge, view);
    else if (!job->rank_count)
        merge->whole.spills.directory = rs_string(rs_intern(rs_view_fact(view, "directory")));
    struct rs_rank rank;
    rs_rank_load(&rank, view, alive);
    rs_frames_locate(&rank);
    rs_job_add(&merge->whole, &rank);
    rs_rank_free(&rank);
    return NULL;
}

/* Returns the profile's path, or NULL with the reason in merge->refusal. */
static char *finish_file(struct rs_merge *merge)
{
    int error = rs_file_close(merge->whole.file);
    merge->whole.file = NULL;
    error = error ? error : merge->whole.spills.error;
    if (merge->refusal)
        return NULL;
    char *path = error ? NULL : rs_destination_commit(&merge->profile);
    if (!path)
        merge->refusal = strerror(error ? error : errno);
    else if (!merge->options.at_finalize && !merge->options.snapshot)
        rs_destination_remove_leftovers(&merge->profile);
    return path;
}

static bool share(struct rs_exchange *exchange, enum rs_needed needed)
{
    return rs_exchange_gather(exchange, needed) && rs_exchange_return(exchange, needed);
}

/* Takes the nodes' steps. False if the link broke. */
static bool reduce(struct rs_whole_job *whole)
{
    RS_JOB_TAKE_STEP(whole, node);
    if (!share(&whole->exchange, RS_FOR_SHARED))
        return false;
    RS_JOB_TAKE_STEP(whole, shared);
    if (!share(&whole->exchange, RS_FOR_ANSWERED))
        return false;
    RS_JOB_TAKE_STEP(whole, answered);
    rs_tables_announce(&whole->tables);
    return rs_exchange_gather(&whole->exchange, RS_FOR_END);
}

static char *end_root(struct rs_merge *merge)
{
    struct rs_whole_job *whole = &merge->whole;
    if (whole->exchange.wire.is_crowded)
        rs_job_warn(&whole->job, 0, "names",
                    "the job has too many distinct names of regions, sites or files, so some are "
                    "given as (other)");
    RS_JOB_TAKE_STEP(whole, end);
    RS_JOB_TAKE_STEP(whole, judge);
    char *summary = rs_job_summary(whole), *path = NULL;
    rs_file_set_summary(whole->file, summary);
    rs_tables_lay_out(&whole->tables);
    if (merge->refusal || (rs_exchange_return(&whole->exchange, RS_FOR_END) &&
                           rs_rows_deliver(&whole->tables, whole->file))) {
        path = finish_file(merge);
        rs_summary_target_print(&merge->target, summary, path);
        if (!path)
            rs_destination_complain(&merge->profile, "profile", merge->refusal, "");
    }
    free(summary);
    return path;
}

static void release(struct rs_merge *merge)
{
    if (merge->whole.file)
        rs_file_close(merge->whole.file);
    if (merge->profile.directory)
        rs_destination_free(&merge->profile);
    rs_summary_target_free(&merge->target);
    rs_job_release(&merge->whole);
    free(merge);
}

char *rs_merge_end(struct rs_merge *merge)
{
    struct rs_whole_job *whole = &merge->whole;
    char *path = NULL;
    if (whole->job.is_root && !whole->file) {
        whole->exchange.link->is_broken = true;
    } else if (reduce(whole)) {
        if (whole->job.is_root)
            path = end_root(merge);
        else if (rs_exchange_return(&whole->exchange, RS_FOR_END))
            rs_rows_deliver(&whole->tables, NULL);
    }
    if (!whole->job.is_root && whole->spills.error)
        rs_complain("cannot write a temporary file for the profile: %s",
                    strerror(whole->spills.error));
    release(merge);
    return path;
}

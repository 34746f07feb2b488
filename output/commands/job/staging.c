#include "output/commands/job/staging.h"

#include "base/command/child.h"
#include "base/command/memory.h"
#include "base/command/print.h"
#include "base/command/slurm.h"
#include "base/settings.h"
#include "base/spool.h"
#include "output/commands/collect/bundle.h"
#include "output/commands/collect/profile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

void rs_staging_begin(struct rs_staging *staging, const char *job)
{
    rs_settings_load(NULL);
    *staging = (struct rs_staging){
        .job = job,
        .spool = rs_checked(rs_spool_path(rs_setting_text(RS_SETTING_SPOOL), geteuid())),
        .directory = rs_slurm_staging(job),
    };
}

/* Returns a descriptor to close, or -1. Without locks, a profile may be written twice. */
static int lock_directory(const char *path)
{
    const char *problem;
    int directory = rs_spool_open(path, false, &problem);
    if (directory >= 0)
        flock(directory, LOCK_EX);
    return directory;
}

static void unlock_directory(int directory)
{
    if (directory >= 0)
        close(directory);
}

/* Returns NULL, or what went wrong. */
static const char *write_bundle(const char *directory_path, struct rs_run *run, const char *path)
{
    const char *problem;
    int directory = rs_spool_open(directory_path, true, &problem);
    if (directory < 0)
        return problem;
    /* Slurm may kill us halfway, so the next try on this node takes over the same temporary file.
     * The spool's lock keeps the node's other helpers from it. */
    char host[RS_HOST_LENGTH] = "";
    gethostname(host, sizeof host - 1);
    char *temporary = rs_format("%s/%s-%llx.part", directory_path, host,
                                (unsigned long long)run->records->start_ns);
    problem = rs_bundle_write(run, path, temporary) ? NULL : strerror(errno);
    free(temporary);
    fsync(directory);
    close(directory);
    return problem;
}

static bool stage(struct rs_staging *staging, struct rs_run *run, struct rs_arguments *snapshots)
{
    const struct rs_found *first = run->records;
    char *name = rs_format("%s-%d-%llx%s", rs_string(first->host), first->pid,
                           (unsigned long long)first->start_ns, run->alive ? "-live" : "");
    for (char *slash; (slash = strchr(name, '/'));)
        *slash = '_';
    char *path = rs_format("%s/%s" RS_BUNDLE_SUFFIX, staging->directory, name);
    const char *problem = write_bundle(staging->directory, run, path);
    if (problem) /* the merge of another step may have just removed the empty directory */
        problem = write_bundle(staging->directory, run, path);
    if (problem && !run->alive && !staging->complained) {
        rs_complain("cannot write to %s: %s; the records stay in %s on %s", staging->directory,
                    problem, staging->spool, rs_string(first->host));
        staging->complained = true;
    }
    if (!problem && run->alive)
        rs_arguments_add(snapshots, "%s", path);
    free(path);
    free(name);
    return !problem;
}

static void replace_snapshots(struct rs_staging *staging, struct rs_arguments fresh)
{
    for (size_t i = 0; i < staging->snapshots.count; i++) {
        bool renewed = false;
        for (size_t j = 0; j < fresh.count; j++)
            renewed |= strcmp(fresh.items[j], staging->snapshots.items[i]) == 0;
        if (!renewed)
            unlink(staging->snapshots.items[i]);
    }
    rs_arguments_free(&staging->snapshots);
    staging->snapshots = fresh;
}

static bool is_of_step(const struct rs_run *run, const char *step)
{
    for (size_t i = 0; i < run->count; i++)
        if (run->records[i].step != rs_intern(step))
            return false;
    return true;
}

struct rs_spool_census rs_staging_hand_in(struct rs_staging *staging, const char *step,
                                          bool snapshots)
{
    struct rs_spool_census census = {0};
    int lock = lock_directory(staging->spool);
    struct rs_inventory inventory = {.job = staging->job, .quiet = true};
    rs_inventory_scan(&inventory, staging->spool);
    struct rs_runs runs = rs_runs_group(&inventory);
    struct rs_arguments fresh = {0};
    for (struct rs_run *run = runs.items; run < runs.items + runs.count; run++) {
        if (run->alive && step && !is_of_step(run, step))
            continue;
        census.runs++;
        census.live_runs += run->alive;
        census.has_first_rank |= run->records->rank == 0;
        if ((!run->alive || snapshots) && stage(staging, run, &fresh))
            rs_run_remove(run);
    }
    if (snapshots || !census.live_runs)
        replace_snapshots(staging, fresh);
    free(runs.items);
    rs_inventory_clear(&inventory);
    unlock_directory(lock);
    return census;
}

static bool is_chosen(const struct rs_run *run, enum rs_staged_choice choice, const char *step)
{
    if (choice == RS_STAGED_STEP)
        return !run->alive && is_of_step(run, step);
    return choice == RS_STAGED_ALL ? !run->alive : rs_run_is_whole(run);
}

size_t rs_staging_merge(const struct rs_staging *staging, enum rs_staged_choice choice,
                        const char *step)
{
    int lock = lock_directory(staging->directory);
    struct rs_inventory inventory = {.job = staging->job};
    rs_inventory_scan(&inventory, staging->directory);
    inventory.quiet = true; /* the spool also holds what other jobs left */
    if (choice != RS_STAGED_WHOLE)
        rs_inventory_scan(&inventory, staging->spool);
    struct rs_runs runs = rs_runs_group(&inventory);
    size_t left = 0;
    for (struct rs_run *run = runs.items; run < runs.items + runs.count; run++) {
        if (!is_chosen(run, choice, step))
            left += choice != RS_STAGED_STEP;
        else if (rs_run_write(run, (struct rs_merge_options){0}))
            rs_run_remove(run);
        else
            left++;
    }
    free(runs.items);
    rs_inventory_clear(&inventory);
    rmdir(staging->directory); /* if it is empty */
    unlock_directory(lock);
    return left;
}

void rs_staging_tell_command(const struct rs_staging *staging, const char *lead)
{
    char *program = rs_format("%s/bin/rankscope-collect", rs_own_prefix());
    char *words[] = {rs_shell_quote(program), rs_shell_quote(staging->directory)};
    rs_complain("%s, run: %s --all %s", lead, words[0], words[1]);
    free(words[0]);
    free(words[1]);
    free(program);
}

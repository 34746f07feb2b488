#include "output/commands/collect/profile.h"

#include "base/command/memory.h"
#include "base/command/print.h"
#include "output/merge/workers.h"
#include "output/read/frames.h"
#include "output/summary/positions.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum { GROUP_LIMIT = 16, RANKS_A_WORKER = 64 /* at least */ };

static bool add_record(struct rs_merge *merge, const struct rs_found *record)
{
    struct rs_loaded loaded;
    if (!rs_found_load(record, &loaded))
        return false;
    const char *problem = rs_merge_add(merge, &loaded.view, record->alive);
    if (problem)
        rs_complain("skipped rank %d in %s: %s", record->rank, record->path, problem);
    rs_loaded_free(&loaded);
    return !problem;
}

struct division {
    const struct rs_run *run;
    struct rs_index hosts; /* to a size_t: the ranks of the hosts before it */
    bool *merged;          /* by record, and shared with the workers */
};

/* Each worker takes consecutive hosts, with about the same number of ranks. */
static void feed(struct rs_merge *merge, size_t worker, size_t workers, void *context)
{
    const struct division *division = context;
    const struct rs_run *run = division->run;
    int32_t merged = -1;
    for (size_t i = 0; i < run->count; i++) {
        const struct rs_found *record = &run->records[i];
        size_t before =
            *(size_t *)rs_index_find(&division->hosts, &record->host, sizeof record->host);
        if (before * workers / (size_t)run->ranks != worker)
            continue;
        if (record->rank != merged && add_record(merge, record))
            merged = record->rank;
        division->merged[i] = record->rank == merged;
    }
}

static size_t divide(struct division *division)
{
    const struct rs_run *run = division->run;
    for (const struct rs_found *record = run->records; record < run->records + run->count; record++)
        *(size_t *)rs_index_at(&division->hosts, &record->host, sizeof record->host) +=
            !record->is_copy;
    size_t *counts = division->hosts.values;
    for (size_t i = 0, before = 0; i < division->hosts.count; i++) {
        before += counts[i];
        counts[i] = before - counts[i];
    }
    cpu_set_t cpus;
    size_t workers =
        (size_t)(sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : get_nprocs());
    size_t useful = 1 + (size_t)run->ranks / RANKS_A_WORKER;
    useful = useful < division->hosts.count ? useful : division->hosts.count;
    return workers < useful ? workers : useful;
}

bool rs_run_write(struct rs_run *run, struct rs_merge_options options)
{
    options.snapshot = run->alive;
    void *shared =
        mmap(NULL, run->count, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct division division = {
        run, {.value_size = sizeof(size_t)}, rs_checked(shared == MAP_FAILED ? NULL : shared)};
    char *path =
        rs_merge_with_workers(&options, divide(&division), RS_TREE_FANOUT, feed, &division);
    for (size_t i = 0; i < run->count; i++)
        run->records[i].refused = !division.merged[i];
    munmap(shared, run->count);
    rs_index_free(&division.hosts);
    bool written = path;
    free(path);
    return written;
}

void rs_run_print_positions(const struct rs_run *run, FILE *out)
{
    rs_print_wrapped(out, "", "%s, run %s, %d rank%s, %s:", rs_string(run->records->program),
                     rs_string(run->name), run->world_size, run->world_size == 1 ? "" : "s",
                     rs_run_state(run));
    struct rs_positions *positions = rs_positions_begin(run->world_size);
    for (size_t i = 0; i < run->count; i++) {
        struct rs_loaded loaded;
        if (run->records[i].is_copy || !rs_found_load(&run->records[i], &loaded))
            continue;
        struct rs_rank rank;
        rs_rank_load(&rank, &loaded.view, run->records[i].alive);
        rs_frames_locate(&rank);
        rs_positions_add(positions, rank.rank, rank.state, &rank.position);
        rs_rank_free(&rank);
        rs_loaded_free(&loaded);
    }
    rs_positions_print(positions, GROUP_LIMIT, out);
    rs_positions_free(positions);
}

/* See base/spool.h. A marker that goes too early only lets a live run say a thing twice. */
static void remove_markers(const char *spool, const char *pattern)
{
    DIR *listing = opendir(spool);
    if (!listing)
        return;
    for (struct dirent *entry; (entry = readdir(listing));)
        if (fnmatch(pattern, entry->d_name, 0) == 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

static void remove_markers_of(const struct rs_found *record)
{
    char *path = rs_format("%s", record->path);
    char *pattern = rs_format("%s.*.once", rs_string(record->run));
    remove_markers(dirname(path), pattern);
    free(pattern);
    free(path);
}

void rs_spool_remove_markers(const char *spool)
{
    remove_markers(spool, "?*.?*.once");
}

void rs_run_remove(const struct rs_run *run)
{
    if (run->alive)
        return;
    bool any_refused = false;
    for (size_t i = 0; i < run->count; i++)
        any_refused |= run->records[i].refused;
    const struct rs_found *marked = NULL;
    for (const struct rs_found *record = run->records; record < run->records + run->count;
         record++) {
        bool in_spool = record->origin == RS_ORIGIN_SPOOL;
        if (in_spool ? record->refused : record->origin != RS_ORIGIN_BUNDLE || any_refused)
            continue;
        if (record > run->records && record->path == record[-1].path)
            continue; /* the same bundle */
        if (unlink(record->path) != 0 && errno != ENOENT)
            rs_complain("cannot remove %s: %s", record->path, strerror(errno));
        if (in_spool && (!marked || marked->run != record->run)) {
            remove_markers_of(record);
            marked = record;
        }
    }
}

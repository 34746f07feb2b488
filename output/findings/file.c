/* slow_io: MPI's file calls take far longer than their bytes should, or keep other ranks waiting.
 */
#include "base/command/print.h"
#include "output/findings/rule.h"

#include <math.h>
#include <stdlib.h>

static const double least_share = 0.10;
static const double fair_bandwidth = 200e6; /* of one rank */
static const double small_access = 64e3;

struct files {
    struct rs_site_sums sites;
    struct rs_rank_values seconds;
    double bytes;
    /* Of time beyond fair_bandwidth. The slowest rank sets the pace of independent calls. In
     * collective ones, the quickest does: the others may be waiting for it. */
    double most_independent, least_collective;
    bool has_collective;
};

static void add_rank(void *state, const struct rs_job *job, const struct rs_rank *rank,
                     int32_t thread)
{
    struct files *files = state;
    double seconds[2] = {0}, bytes[2] = {0}; /* independent, collective */
    for (size_t i = 0; i < rank->call_count; i++) {
        const struct rs_call *call = &rank->calls[i];
        if (call->category != RS_CATEGORY_FILE || call->thread != thread)
            continue;
        bool collective = call->traits & RS_TRAIT_COLLECTIVE;
        seconds[collective] += call->time;
        bytes[collective] += (double)call->bytes_sent + (double)call->bytes_recv;
        rs_site_sums_add(&files->sites, call, call->time);
    }
    rs_rank_values_set(&files->seconds, job, seconds[0] + seconds[1]);
    files->bytes += bytes[0] + bytes[1];
    files->most_independent = fmax(files->most_independent, seconds[0] - bytes[0] / fair_bandwidth);
    if (seconds[1] > 0) {
        double excess = fmax(0, seconds[1] - bytes[1] / fair_bandwidth);
        if (!files->has_collective || excess < files->least_collective)
            files->least_collective = excess;
        files->has_collective = true;
    }
}

static const char *advice(const struct rs_site_sum *top)
{
    if (top->bytes == 0)
        return "Try opening, syncing and closing files less often.";
    if (top->bytes / top->calls >= small_access)
        return "Try a faster file system, more stripes for the file (lfs setstripe on Lustre), or "
               "letting more ranks share the reading and writing.";
    if (top->traits & RS_TRAIT_COLLECTIVE)
        return "Try gathering the data into fewer, larger reads and writes: a megabyte or more.";
    return "Try gathering the data into fewer, larger reads and writes, or the collective calls "
           "(MPI_File_write_at_all), which do that for you.";
}

static void judge(void *state, struct rs_case *run)
{
    const struct files *files = state;
    double longest = rs_largest(files->seconds.values, run->job->rank_count);
    double slowness = fmin(longest, files->most_independent + files->least_collective);
    /* However fast a few ranks read and write for all, the others' waiting is a loss. */
    double uneven =
        fmin(longest - rs_rank_values_mean(&files->seconds, run->job), rs_mean_stalled(run));
    double cost = fmax(slowness, uneven);
    run->explained += uneven;
    if (!rs_worth_reporting(run->job, cost, least_share))
        return;
    struct rs_site_sum top = rs_site_sums_top(&files->sites);
    struct rs_finding finding = {.kind = "slow_io",
                                 .ranks = rs_foremost_ranks(run->job, files->seconds.values),
                                 .seconds = cost,
                                 .region = top.region,
                                 .site = top.site,
                                 .advice = rs_intern(advice(&top))};
    finding.evidence = rs_intern_format(
        "Slow file I/O: it takes up to %s on %s, and moves %s in all (%s/s). The costliest call is "
        "%s at %s, made %s times with %s each.",
        rs_show_seconds(longest).text, rs_finding_name_ranks(&finding.ranks),
        rs_show_bytes(files->bytes).text, rs_show_bytes(files->bytes / longest).text,
        rs_string(top.function), rs_work_name_site(run->work, top.site),
        rs_show_count(top.calls).text, rs_show_bytes(top.bytes / top.calls).text);
    rs_finding_add(run->job, &finding);
}

static void release(void *state)
{
    struct files *files = state;
    rs_index_free(&files->sites.sites);
    free(files->seconds.values);
}

const struct rs_rule rs_file_rule = {sizeof(struct files), add_rank, judge, release};

/* slow_io: MPI's file calls take far longer than their bytes should, or keep other ranks waiting.
 */
#include "base/command/print.h"
#include "output/findings/evidence.h"

#include <math.h>

static const double least_share = 0.10;
static const double fair_bandwidth = 200e6; /* of one rank */
static const double small_access = 64e3;

/* Of time beyond fair_bandwidth. The slowest rank sets the pace of independent calls. In collective
 * ones, the quickest does: the others may be waiting for it. */
struct excess {
    double independent, collective;
};

static const struct rs_field fields[] = {RS_FIELD(struct excess, independent, MOST),
                                         RS_FIELD(struct excess, collective, LEAST)};

struct files {
    struct rs_evidence evidence;
    struct rs_totals *excess;
};

static void begin(void *state, struct rs_job *job)
{
    rs_evidence_begin(state, job);
    ((struct files *)state)->excess = RS_JOB_TOTALS(job, struct excess, fields, RS_FOR_END);
}

static void add_rank(void *state, struct rs_job *job, const struct rs_rank *rank)
{
    (void)job;
    struct files *files = state;
    double seconds[2] = {0}, bytes[2] = {0}; /* independent, collective */
    for (size_t i = 0; i < rank->call_count; i++) {
        const struct rs_call *call = &rank->calls[i];
        if (call->category != RS_CATEGORY_FILE || call->thread != rank->leading_thread)
            continue;
        bool collective = call->traits & RS_TRAIT_COLLECTIVE;
        seconds[collective] += call->time;
        bytes[collective] += (double)call->bytes_sent + (double)call->bytes_recv;
        rs_evidence_add(&files->evidence, call, call->time);
    }
    rs_list_add(files->evidence.seconds, rank->rank, &(double){seconds[0] + seconds[1]});
    rs_totals_add(
        files->excess, rank->rank,
        &(struct excess){fmax(0, seconds[0] - bytes[0] / fair_bandwidth),
                         seconds[1] > 0 ? fmax(0, seconds[1] - bytes[1] / fair_bandwidth) : NAN});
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

static void judge(void *state, struct rs_job *job)
{
    const struct files *files = state;
    const struct excess *excess = files->excess->items;
    const double *seconds = files->evidence.seconds->items;
    double longest = rs_largest(job, seconds), bytes = rs_evidence_sum(&files->evidence).bytes;
    double slowness = fmin(longest, excess->independent + fmax(0, excess->collective));
    /* However fast a few ranks read and write for all, the others' waiting is a loss. */
    double uneven = fmin(longest - rs_mean(job, seconds), rs_mean_stalled(job));
    double cost = fmax(slowness, uneven);
    job->explained += uneven;
    if (!rs_worth_reporting(job, cost, least_share))
        return;
    struct rs_site_sum top = rs_evidence_top(&files->evidence);
    struct rs_finding finding = rs_evidence_finding(&files->evidence, job, "slow_io", cost);
    finding.advice = rs_intern(advice(&top));
    finding.evidence = rs_intern_format(
        "Slow file I/O: it takes up to %s on %s, and moves %s in all (%s/s). The costliest call is "
        "%s at %s, made %s times with %s each.",
        rs_show_seconds(longest).text, rs_finding_name_ranks(&finding.ranks),
        rs_show_bytes(bytes).text, rs_show_bytes(bytes / longest).text, rs_string(top.function),
        rs_work_name_site(job, top.site), rs_show_count(top.calls).text,
        rs_show_bytes(top.bytes / top.calls).text);
    rs_finding_add(job, &finding);
}

const struct rs_stage rs_slow_io_stage = {sizeof(struct files), .begin = begin, .rank = add_rank,
                                          .judge = judge};

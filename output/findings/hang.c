/* hang: when the records ended, every rank had long been in one MPI call, or had ended. */
#include "base/command/print.h"
#include "output/findings/evidence.h"

#include <math.h>

static const double least_share = 0.10;
static const double least_seconds = 1;
static const double least_absence = 3; /* ranks that die together differ by a heartbeat */

struct hang {
    struct rs_index places; /* to how many ranks are there */
    double shortest;        /* of those ranks' times in their calls */
    /* The ranks that are in no long call, and the latest sign of life from any of them. */
    struct rs_ranges others;
    double others_wall_time;
    bool others_died;
};

/* A position begins with its call, site, region and path. */
enum { PLACE_KEY = offsetof(struct rs_position, category) };

static void add_rank(struct hang *hang, const struct rs_rank_brief *rank,
                     const struct rs_position *position)
{
    if (!position || !position->site || !(position->time >= least_seconds)) {
        rs_ranges_add(&hang->others, rank->rank, rank->rank);
        hang->others_wall_time = fmax(hang->others_wall_time, rank->wall_time);
        hang->others_died |= position != NULL;
        return;
    }
    hang->shortest = fmin(hang->shortest, position->time);
    ++*(size_t *)rs_index_at(&hang->places, position, PLACE_KEY);
}

/* A launcher that lets the others go on, as srun does, leaves them waiting until the time limit. */
static void judge_early_end(struct hang *hang, struct rs_job *job)
{
    double seconds = fmin(hang->shortest, job->wall_time - hang->others_wall_time);
    if (seconds < least_absence || !rs_worth_reporting(job, seconds, least_share))
        return;
    struct rs_finding finding = {.kind = "hang", .seconds = seconds, .ranks = hang->others};
    hang->others = (struct rs_ranges){0};
    finding.evidence = rs_intern_format(
        "A likely hang: %s %s after %s, and for the last %s no other rank has returned from its "
        "MPI call.",
        rs_finding_name_ranks(&finding.ranks), hang->others_died ? "ended" : "reached MPI_Finalize",
        rs_show_seconds(hang->others_wall_time).text, rs_show_seconds(seconds).text);
    finding.advice = rs_intern(
        hang->others_died
            ? "Try looking in the job's output for a crash, or for a kill for lack of memory. With "
              "srun --kill-on-bad-exit, the others end too."
            : "Try checking that all ranks make the same collectives, and every send that is "
              "awaited, before they finalize.");
    rs_finding_add(job, &finding);
}

static void judge_deadlock(const struct hang *hang, struct rs_job *job)
{
    if (hang->shortest < least_seconds || !rs_worth_reporting(job, hang->shortest, least_share))
        return;
    /* The ranks that are where fewest are have most likely gone astray. */
    const size_t *counts = hang->places.values;
    uint32_t rarest = 0;
    for (uint32_t i = 1; i < hang->places.count; i++)
        rarest = counts[i] < counts[rarest] ? i : rarest;
    const struct rs_position *place = rs_index_key(&hang->places, rarest);
    struct rs_finding finding = {
        .kind = "hang", .seconds = hang->shortest, .region = place->region, .site = place->site};
    for (size_t i = 0; i < job->rank_count; i++) {
        if (memcmp(rs_job_position(job, job->ranks[i].rank), place, PLACE_KEY) == 0)
            rs_ranges_add(&finding.ranks, job->ranks[i].rank, job->ranks[i].rank);
    }
    finding.evidence = rs_intern_format(
        "A likely hang: for the last %s, no recorded rank has returned from its MPI call. Look "
        "first at %s, in %s at %s.",
        rs_show_seconds(hang->shortest).text, rs_finding_name_ranks(&finding.ranks),
        rs_string(place->call), rs_work_name_site(job, place->site));
    finding.advice = rs_intern(
        job->rank_count < (size_t)job->world_size
            ? "Try finding out what became of the missing ranks: the others may wait for them."
            : "Try checking that every receive has its send, and that all ranks reach the same "
              "collectives in the same order.");
    rs_finding_add(job, &finding);
}

static void judge(void *state, struct rs_job *job)
{
    (void)state;
    struct hang hang = {.places.value_size = sizeof(size_t), .shortest = INFINITY};
    for (size_t i = 0; i < job->rank_count; i++)
        add_rank(&hang, &job->ranks[i], rs_job_position(job, job->ranks[i].rank));
    if (hang.places.count && hang.others.members)
        judge_early_end(&hang, job);
    else if (hang.places.count)
        judge_deadlock(&hang, job);
    rs_index_free(&hang.places);
    rs_ranges_free(&hang.others);
}

const struct rs_stage rs_hang_stage = {.judge = judge};

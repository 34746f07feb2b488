/* hang: when the records ended, every rank had long been in one MPI call, or had ended. */
#include "base/command/memory.h"
#include "base/command/print.h"
#include "output/findings/rule.h"

#include <math.h>
#include <stdlib.h>

static const double least_share = 0.10;
static const double least_seconds = 1;
static const double least_absence = 3; /* ranks that die together differ by a heartbeat */

struct place {
    rs_text function, site, region;
};

struct hang {
    struct rs_index places; /* to how many ranks are there */
    uint32_t *rank_places;  /* by position, a number in places */
    size_t capacity;
    double shortest; /* of those ranks' times in their calls */
    /* The ranks that are in no long call, and the latest sign of life from any of them. */
    struct rs_ranges others;
    double others_wall_time;
    bool others_died;
};

static void add_rank(void *state, const struct rs_job *job, const struct rs_rank *rank,
                     int32_t thread)
{
    (void)thread;
    struct hang *hang = state;
    double seconds = rank->position.call ? rank->position.time : 0;
    if (!(seconds >= least_seconds)) {
        rs_ranges_add(&hang->others, rank->rank, rank->rank);
        hang->others_wall_time = fmax(hang->others_wall_time, rank->wall_time);
        hang->others_died |= !rank->finished;
        return;
    }
    hang->shortest = hang->places.count ? fmin(hang->shortest, seconds) : seconds;
    struct place place = {rank->position.call, rank->position.site, rank->position.region};
    hang->places.value_size = sizeof(size_t);
    uint32_t number = rs_index_add(&hang->places, &place, sizeof place);
    ((size_t *)hang->places.values)[number]++;
    hang->rank_places =
        rs_reserve(hang->rank_places, &hang->capacity, job->rank_count, sizeof number);
    hang->rank_places[job->rank_count - 1] = number;
}

/* A launcher that lets the others go on, as srun does, leaves them waiting until the time limit. */
static void judge_early_end(struct hang *hang, struct rs_case *run)
{
    double seconds = fmin(hang->shortest, run->job->wall_time - hang->others_wall_time);
    if (seconds < least_absence || !rs_worth_reporting(run->job, seconds, least_share))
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
    rs_finding_add(run->job, &finding);
}

static void judge(void *state, struct rs_case *run)
{
    struct hang *hang = state;
    const struct rs_job *job = run->job;
    if (hang->others.members) {
        judge_early_end(hang, run);
        return;
    }
    if (hang->shortest < least_seconds || !rs_worth_reporting(job, hang->shortest, least_share))
        return;
    /* The ranks that are where fewest are have most likely gone astray. */
    const size_t *counts = hang->places.values;
    uint32_t rarest = 0;
    for (uint32_t i = 1; i < hang->places.count; i++)
        rarest = counts[i] < counts[rarest] ? i : rarest;
    const struct place *place = rs_index_key(&hang->places, rarest);
    struct rs_finding finding = {
        .kind = "hang", .seconds = hang->shortest, .region = place->region, .site = place->site};
    for (size_t i = 0; i < job->rank_count; i++) {
        if (hang->rank_places[i] == rarest)
            rs_ranges_add(&finding.ranks, job->ranks[i].rank, job->ranks[i].rank);
    }
    finding.evidence = rs_intern_format(
        "A likely hang: for the last %s, no recorded rank has returned from its MPI call. Look "
        "first at %s, in %s at %s.",
        rs_show_seconds(hang->shortest).text, rs_finding_name_ranks(&finding.ranks),
        rs_string(place->function), rs_work_name_site(run->work, place->site));
    finding.advice = rs_intern(
        job->rank_count < (size_t)job->world_size
            ? "Try finding out what became of the missing ranks: the others may wait for them."
            : "Try checking that every receive has its send, and that all ranks reach the same "
              "collectives in the same order.");
    rs_finding_add(job, &finding);
}

static void release(void *state)
{
    struct hang *hang = state;
    rs_index_free(&hang->places);
    rs_ranges_free(&hang->others);
    free(hang->rank_places);
}

const struct rs_rule rs_hang_rule = {sizeof(struct hang), add_rank, judge, release};

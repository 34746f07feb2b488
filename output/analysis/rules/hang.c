/* hang: when the records ended, every rank had long been in one MPI call. */
#include "output/analysis/rules/rule.h"
#include "output/memory.h"
#include "output/print.h"

#include <math.h>
#include <stdlib.h>

static const double least_share = 0.10;
static const double least_seconds = 1;

struct place {
    rs_text function, site, region;
};

struct hang {
    struct rs_index places; /* to how many ranks are there */
    uint32_t *rank_places;  /* by position, a number in places */
    size_t capacity;
    double shortest; /* of the ranks' times in their calls; 0 if any is in none */
};

static void add_rank(void *state, const struct rs_job *job, const struct rs_rank *rank,
                     int32_t thread)
{
    (void)thread;
    struct hang *hang = state;
    double seconds = rank->position.call ? rank->position.time : 0;
    hang->shortest = job->rank_count == 1 ? seconds : fmin(hang->shortest, seconds);
    if (hang->shortest < least_seconds)
        return;
    struct place place = {rank->position.call, rank->position.site, rank->position.region};
    hang->places.value_size = sizeof(size_t);
    uint32_t number = rs_index_add(&hang->places, &place, sizeof place);
    ((size_t *)hang->places.values)[number]++;
    hang->rank_places =
        rs_reserve(hang->rank_places, &hang->capacity, job->rank_count, sizeof number);
    hang->rank_places[job->rank_count - 1] = number;
}

static void judge(void *state, struct rs_case *run)
{
    const struct hang *hang = state;
    const struct rs_job *job = run->job;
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
    free(hang->rank_places);
}

const struct rs_rule rs_hang_rule = {sizeof(struct hang), add_rank, judge, release};

#include "output/findings/late_place.h"

static const struct rs_work_part *stretch_of(const struct rs_job *job,
                                             const struct rs_laggards *set)
{
    if (!set->task || !rs_work_has_regions(job))
        return set->task;
    /* The ledger compares a rank with all others, the set's other members included. */
    const struct rs_work_table *stretches = &rs_work(job)->stretches;
    double ranks = (double)job->rank_count;
    double delay = (set->most - set->others) * (ranks - (double)set->count) / (ranks - 1);
    const struct rs_share *share = rs_ledger_explain(stretches, job->ranks[set->slowest].rank,
                                                     (struct rs_delay){.seconds = delay});
    return share ? rs_totals_find(stretches->tasks, &share->task) : NULL;
}

/* Sets the site, and returns it in words; or NULL. */
static const char *find_site(const struct rs_job *job, const struct rs_laggards *set,
                             struct rs_late_place *place)
{
    const struct rs_work_part *stretch = stretch_of(job, set);
    /* A call such as MPI_Comm_rank says nothing, though its source line does. */
    if (stretch && (!stretch->is_trivial || !rs_site_is_address(stretch->name))) {
        place->site = stretch->name;
        const char *site = rs_work_name_site(job, stretch->name);
        return rs_string(
            stretch->is_trivial
                ? rs_intern_format("before %s", site)
                : rs_intern_format("before %s at %s", rs_string(stretch->function), site));
    }
    if (!stretch && !place->region)
        return NULL;
    struct rs_stall stall = rs_stalls_worst(job, place->region ? &place->region : NULL, 0);
    place->site = stall.site;
    if (!stall.site)
        return NULL;
    return rs_string(
        rs_intern_format("%s in %s at %s", place->region ? "they wait" : "that the others wait for",
                         rs_string(stall.function), rs_work_name_site(job, stall.site)));
}

struct rs_late_place rs_late_place_of(const struct rs_job *job, const struct rs_laggards *set)
{
    bool has_regions = set->task && rs_work_has_regions(job);
    struct rs_late_place place = {.region = has_regions ? set->task->name : 0,
                                  .words =
                                      has_regions ? "outside MPI and all regions" : "outside MPI"};
    if (place.region)
        place.site = set->task->source;
    const char *site = place.site ? rs_string(place.site) : find_site(job, set, &place);
    if (place.region && site)
        place.words =
            rs_string(rs_intern_format("in region \"%s\" (%s)", rs_string(place.region), site));
    else if (place.region)
        place.words = rs_string(rs_intern_format("in region \"%s\"", rs_string(place.region)));
    else if (site)
        place.words = rs_string(rs_intern_format("in the code %s", site));
    place.is_precise = place.region || (place.site && !rs_site_is_address(place.site));
    return place;
}

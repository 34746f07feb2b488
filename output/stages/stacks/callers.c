#include "output/stages/stacks/callers.h"

enum { CALLERS_NAMED = 3, FEWEST_SAMPLES = 3 };

/* A function works if this much of its time is outside MPI; or, since waiting can swamp that, if it
 * has this much of all the job's work. */
static const double own_work_share = 0.1, job_work_share = 0.02;
static const double least_share_named = 0.1, share_of_all = 0.9;

struct share {
    rs_text site, caller;
    bool leaves_site;
    uint64_t samples;
    double time;
};

static const struct rs_field fields[] = {
    RS_TEXT_FIELD(struct share, site, KEY),  RS_TEXT_FIELD(struct share, caller, KEY),
    RS_FIELD(struct share, leaves_site, OR), RS_FIELD(struct share, samples, SUM),
    RS_FIELD(struct share, time, SUM),
};

struct site {
    struct rs_site_callers callers;
    double time, own_time;
    uint64_t samples;
    int named;
};

void rs_callers_begin(struct rs_callers_part *callers, struct rs_job *job,
                      const struct rs_code_part *code)
{
    callers->code = code;
    callers->shares = RS_JOB_TOTALS(job, struct share, fields, RS_FOR_END);
    callers->sites.value_size = sizeof(struct site);
}

static bool works(const struct rs_callers_part *callers, uint32_t routine)
{
    const struct rs_code_total *total = rs_code_total(callers->code, routine);
    return total && total->sum.all_samples >= FEWEST_SAMPLES &&
           (total->sum.time >= own_work_share * (total->sum.time + total->sum.mpi_time) ||
            total->sum.time >= job_work_share * callers->work_time);
}

struct rs_reach rs_callers_reach(const struct rs_callers_part *callers, const uint32_t *routines,
                                 uint32_t depth)
{
    uint32_t first = rs_first_telling(routines, 1, depth), at = first;
    while (at < depth && !works(callers, routines[at]))
        at = rs_first_telling(routines, at + 1, depth);
    /* Where nothing works, any name is better than none. */
    at = at < depth ? at : first;
    if (at == depth || at == 1)
        return (struct rs_reach){.is_known = depth > 1};
    const struct rs_routine *caller = rs_routine(routines[at]);
    return (struct rs_reach){caller->name, true,
                             first > 1 || caller->module != rs_routine(routines[1])->module};
}

void rs_callers_add(struct rs_callers_part *callers, int32_t rank, rs_text site,
                    struct rs_reach reach, double time, uint64_t samples)
{
    if (reach.is_known)
        rs_totals_add(callers->shares, rank,
                      &(struct share){site, reach.caller, reach.leaves_site, samples, time});
}

static int longest_first(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    return rs_longer_first(a->time, b->time);
}

static void name_caller(struct site *site, const struct share *share)
{
    double part = share->time / site->time;
    bool is_minor = part < least_share_named && (site->named || site->own_time > site->time / 2);
    /* Few samples give no shares, but one name is better than a library's address. */
    bool has_few = site->samples < FEWEST_SAMPLES;
    bool has_room = has_few ? share->leaves_site && !site->named : site->named < CALLERS_NAMED;
    if (!share->caller || !has_room || is_minor)
        return;
    struct rs_site_callers *callers = &site->callers;
    const char *name = rs_string(rs_short_name(share->caller));
    if (!site->named++)
        callers->leaves_site = share->leaves_site;
    if (has_few)
        callers->text = rs_intern_format("%s at least once", name);
    else if (part > share_of_all)
        callers->text = rs_intern(name);
    else
        callers->text = rs_intern_format("%s%s%s %.0f%%", rs_string(callers->text),
                                         callers->text ? ", " : "", name, 100 * part);
}

void rs_callers_end(struct rs_callers_part *callers)
{
    rs_totals_sort(callers->shares, longest_first);
    RS_EACH (callers->shares, struct share, share) {
        struct site *site = rs_index_at(&callers->sites, &share->site, sizeof share->site);
        site->time += share->time;
        site->own_time += share->caller ? 0 : share->time;
        site->samples += share->samples;
    }
    RS_EACH (callers->shares, struct share, share)
        name_caller(rs_index_find(&callers->sites, &share->site, sizeof share->site), share);
}

struct rs_site_callers rs_callers_of(const struct rs_callers_part *callers, rs_text site)
{
    const struct site *found = rs_index_find(&callers->sites, &site, sizeof site);
    return found ? found->callers : (struct rs_site_callers){0};
}

void rs_callers_release(struct rs_callers_part *callers)
{
    rs_index_free(&callers->sites);
}

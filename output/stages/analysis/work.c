#include "output/stages/analysis/work.h"

#include "output/stages/activities/activities.h"
#include "output/stages/stacks/stacks.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHARES_KEPT = 64 }; /* a share is kept if it is at least one such part of the rank's work */
enum { SHARES_FOR_THE_JOB = 1 << 20, FEWEST_SHARES = 3 /* of a rank: those with most excess */ };

static const double spin_gap = 250e-9; /* between two polls, too short for any real work */
/* Sleep, over the time between polls. Short naps cost nearly as much CPU time as they last. */
static const double least_sleep = 0.5, most_sleep = 1.25;

double rs_time_between_polls(const struct rs_call *call)
{
    return call->empty_polls ? fmax(0, call->time_before - call->time_before_loops) : 0;
}

double rs_spinning_time(const struct rs_call *call)
{
    double between = rs_time_between_polls(call);
    return between < spin_gap * (double)call->empty_polls ? between : 0;
}

/* Or 0, if the loop spins. */
static double possible_sleep(const struct rs_call *call)
{
    return rs_time_between_polls(call) - rs_spinning_time(call);
}

/* Where a thread slept is not recorded. It is taken to be between its polls if the times agree. */
double rs_polling_pause(const struct rs_job *job, const struct rs_rank *rank,
                        const struct rs_call *call)
{
    if (!(possible_sleep(call) > 0))
        return rs_spinning_time(call);
    double gaps = 0, asleep = 0;
    for (size_t i = 0; i < rank->call_count; i++)
        gaps += rank->calls[i].thread == call->thread ? possible_sleep(&rank->calls[i]) : 0;
    size_t count;
    const struct rs_thread_times *threads = rs_activities_of_rank(job, &count);
    for (size_t i = 0; i < count; i++)
        asleep += threads[i].thread == call->thread ? threads[i].times[RS_ACTIVITY_BLOCKED] : 0;
    return asleep >= least_sleep * gaps && asleep <= most_sleep * gaps
               ? possible_sleep(call) * fmin(1, asleep / gaps)
               : 0;
}

static const struct rs_field task_fields[] = {
    RS_TEXT_FIELD(struct rs_work_part, name, KEY),
    RS_TEXT_FIELD(struct rs_work_part, source, MOST),
    RS_FIELD(struct rs_work_part, total, SUM),
    RS_FIELD(struct rs_work_part, pieces, MOST),
    RS_FIELD(struct rs_work_part, most, MOST),
    RS_FIELD(struct rs_work_part, busiest, ALONG),
    RS_FIELD(struct rs_work_part, entries, ALONG),
    RS_TEXT_FIELD(struct rs_work_part, function, ALONG),
    RS_FIELD(struct rs_work_part, is_trivial, ALONG),
};

/* Within one rank, `most` is of one call row: a line may make several calls. */
static const struct rs_field part_fields[] = {
    RS_TEXT_FIELD(struct rs_work_part, name, KEY),
    RS_TEXT_FIELD(struct rs_work_part, source, MOST),
    RS_FIELD(struct rs_work_part, total, SUM),
    RS_FIELD(struct rs_work_part, pieces, SUM),
    RS_FIELD(struct rs_work_part, entries, SUM),
    RS_FIELD(struct rs_work_part, most, MOST),
    RS_TEXT_FIELD(struct rs_work_part, function, ALONG),
    RS_FIELD(struct rs_work_part, is_trivial, ALONG),
};

static const struct rs_field share_fields[] = {RS_TEXT_FIELD(struct rs_share, task, FIRST)};

struct state {
    struct rs_work work;
    struct rs_totals *parts; /* of the current rank, in one ledger */
};

const struct rs_work *rs_work(const struct rs_job *job)
{
    return &((struct state *)rs_job_state(job, &rs_work_stage))->work;
}

static struct rs_work_table new_ledger(struct rs_job *job)
{
    struct rs_totals *tasks = RS_JOB_TOTALS(job, struct rs_work_part, task_fields, RS_FOR_SHARED);
    return (struct rs_work_table){
        tasks, RS_JOB_TEXT_LIST(job, struct rs_share, share_fields, RS_FOR_ANSWERED)};
}

static void begin(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    state->work.regions = new_ledger(job);
    state->work.stretches = new_ledger(job);
    state->work.seconds = RS_JOB_LIST(job, double, RS_FOR_ANSWERED);
    state->parts = RS_JOB_TOTALS(job, struct rs_work_part, part_fields, RS_FOR_THIS_NODE);
}

static void enter_parts(struct rs_work_table *ledger, struct rs_totals *parts, int32_t rank,
                        double work)
{
    size_t kept = 0;
    RS_EACH (parts, struct rs_work_part, task) {
        task->most = task->total = fmax(0, task->total);
        task->busiest = rank;
        rs_totals_add(ledger->tasks, rank, task);
        if (task->total > work / SHARES_KEPT && kept++ < SHARES_KEPT)
            rs_list_add(ledger->shares, rank,
                        &(struct rs_share){.task = task->name, .seconds = (float)task->total});
    }
    rs_totals_clear(parts);
}

static void credit(struct rs_totals *parts, rs_text name, double seconds)
{
    rs_totals_add(parts, 0, &(struct rs_work_part){.name = name, .total = seconds});
}

/* Returns the rank's work, less the pauses between its polls. */
static double add_regions(const struct rs_job *job, struct rs_totals *parts,
                          const struct rs_rank *rank)
{
    credit(parts, 0, rank->work_time);
    for (size_t i = 0; i < rank->region_count; i++) {
        const struct rs_region_stats *region = &rank->regions[i];
        if (region->thread != rank->leading_thread)
            continue;
        credit(parts, region->parent < 0 ? 0 : rank->regions[region->parent].path,
               -region->work_time);
        struct rs_work_part task = {.name = region->path,
                                    .total = region->work_time,
                                    .entries = region->count,
                                    .pieces = region->count + region->call_count};
        if (region->file && region->line > 0)
            task.source = rs_intern_format("%s:%d", rs_string(region->file), region->line);
        rs_totals_add(parts, 0, &task);
    }
    double work = rank->work_time;
    for (const struct rs_call *call = rank->calls; call < rank->calls + rank->call_count; call++) {
        double pause = call->thread == rank->leading_thread ? rs_polling_pause(job, rank, call) : 0;
        work = fmax(0, work - pause);
        if (pause > 0)
            credit(parts, call->region, -pause);
    }
    return work;
}

/* What came before MPI_Init is not part of the run. */
static bool ends_a_stretch(const struct rs_call *call)
{
    return call->category != RS_CATEGORY_LIFECYCLE || call->traits & RS_TRAIT_FINALIZES;
}

static bool is_trivial(const struct rs_call *call)
{
    return call->category == RS_CATEGORY_OTHER &&
           !(call->traits & (RS_TRAIT_COLLECTIVE | RS_TRAIT_BLOCKING));
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    struct state *state = memory;
    double work = add_regions(job, state->parts, rank);
    rs_list_add(state->work.seconds, rank->rank, &work);
    enter_parts(&state->work.regions, state->parts, rank->rank, work);
    for (const struct rs_call *call = rank->calls; call < rank->calls + rank->call_count; call++) {
        double seconds = call->time_before - rs_polling_pause(job, rank, call);
        if (call->thread == rank->leading_thread && ends_a_stretch(call))
            rs_totals_add(state->parts, 0,
                          &(struct rs_work_part){call->place.site, call->function,
                                                 call->place.caller, seconds, seconds, 0,
                                                 call->count, call->count, is_trivial(call)});
    }
    enter_parts(&state->work.stretches, state->parts, rank->rank, work);
}

static int most_excess_first(const void *left, const void *right)
{
    const struct rs_share *a = left, *b = right;
    if (a->excess != b->excess)
        return a->excess > b->excess ? -1 : 1;
    return strcmp(rs_string(a->task), rs_string(b->task));
}

static void weigh_shares(struct rs_work_table *ledger, const struct rs_job *job)
{
    struct rs_list *list = ledger->shares;
    RS_EACH (list, struct rs_share, share) {
        const struct rs_work_part *task = rs_totals_find(ledger->tasks, &share->task);
        double others = (task->total - share->seconds) / (double)(job->recorded - 1);
        share->excess = job->recorded > 1 ? (float)(share->seconds - others) : -INFINITY;
        share->pieces = (float)task->pieces;
    }
    struct rs_share *shares = list->items;
    size_t limit = (size_t)fmax(FEWEST_SHARES, SHARES_FOR_THE_JOB / (double)job->world_size),
           kept = 0;
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        while (end < list->count && list->ranks[end] == list->ranks[first])
            end++;
        if (end - first > limit)
            qsort(shares + first, end - first, sizeof *shares, most_excess_first);
        for (size_t i = first; i < end && i < first + limit; i++) {
            list->ranks[kept] = list->ranks[i];
            shares[kept++] = shares[i];
        }
    }
    list->count = kept;
}

static void shared(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    weigh_shares(&state->work.regions, job);
    weigh_shares(&state->work.stretches, job);
}

const struct rs_stage rs_work_stage = {sizeof(struct state), .begin = begin, .rank = add_rank,
                                       .shared = shared};

bool rs_work_has_regions(const struct rs_job *job)
{
    return rs_work(job)->regions.tasks->count > 1;
}

bool rs_site_is_address(rs_text site)
{
    return strstr(rs_string(site), "+0x");
}

const char *rs_work_name_site(const struct rs_job *job, rs_text site)
{
    const struct rs_work_part *task = rs_totals_find(rs_work(job)->stretches.tasks, &site);
    struct rs_site_callers above = rs_callers_of(&rs_stacks(job)->callers, site);
    if (task && task->source && rs_site_is_address(site))
        site = rs_short_name(task->source);
    if (above.leaves_site)
        site = rs_intern_format("%s (under %s)", rs_string(site), rs_string(above.text));
    return rs_string(site);
}

/* A piece of work delays one call of a site. Work outside all regions has no count of pieces. */
static bool runs_often_enough(const struct rs_share *share, struct rs_delay delay)
{
    return !share->task || share->pieces >= delay.calls / 2;
}

const struct rs_share *rs_ledger_explain(const struct rs_work_table *ledger, int32_t rank,
                                         struct rs_delay delay)
{
    size_t count;
    const struct rs_share *shares = rs_list_find(ledger->shares, rank, &count), *best = NULL;
    double best_score = 0;
    for (size_t i = 0; i < count; i++) {
        double excess = shares[i].excess;
        if (excess < delay.seconds / 2 || !runs_often_enough(&shares[i], delay))
            continue;
        /* Any uneven loop would cover a short wait at start-up, although it runs later. */
        if (delay.once && shares[i].pieces > 1 && excess > 4 * delay.seconds)
            continue;
        /* Too large an excess fits better than too small a one: it may be felt at several sites. */
        double score =
            excess < delay.seconds ? excess / delay.seconds : sqrt(delay.seconds / excess);
        if (score > best_score) {
            best_score = score;
            best = &shares[i];
        }
    }
    return best;
}

const struct rs_share *rs_ledger_suspect(const struct rs_work_table *ledger, int32_t rank,
                                         struct rs_delay delay, rs_text name)
{
    size_t count;
    const struct rs_share *shares = rs_list_find(ledger->shares, rank, &count), *longest = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct rs_share *share = &shares[i];
        if (share->task == name && share->seconds >= delay.seconds / 2)
            return share;
        if (!delay.once && runs_often_enough(share, delay) &&
            (!longest || share->seconds > longest->seconds))
            longest = share;
    }
    return longest;
}

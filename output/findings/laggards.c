/* Uneven work in a task is harmless if its ranks do less of something else meanwhile. So a task's
 * cost is its excess over the mean, but no more than its ranks were really late. */
#include "output/findings/laggards.h"

#include "base/command/memory.h"
#include "output/stages/roles/roles.h"

#include <math.h>
#include <stdlib.h>

enum { FEW_ENTRIES = 10 };

static const double least_excess = 0.002; /* of the run, for a task to be looked at */

struct search {
    const struct rs_job *job;
    const struct rs_work_table *ledger;
    struct {
        uint32_t *items; /* positions */
        size_t count;
    } role;
    const double *work; /* by position */
    double total_work;
    /* By position: two measures of lateness, less what tasks have accounted for. */
    double *extra_work, *caused;
    double *seconds; /* by position, in the task at hand */
};

/* The role's part in a task. */
struct load {
    const struct rs_work_part *task;
    double total, most;
    int32_t busiest;
};

static double excess(const struct load *load, size_t ranks)
{
    return load->most - load->total / (double)ranks;
}

/* The job's totals are exact. A role's come from its ranks' larger shares. */
static struct load *list_loads(const struct search *search)
{
    const struct rs_totals *tasks = search->ledger->tasks;
    const struct rs_work_part *first = tasks->items;
    struct load *loads = rs_allocate(tasks->count + 1, sizeof *loads);
    if (search->role.count == search->job->rank_count) {
        RS_EACH (tasks, struct rs_work_part, task)
            loads[task - first] = (struct load){task, task->total, task->most, task->busiest};
        return loads;
    }
    RS_EACH (&search->role, uint32_t, at) {
        int32_t rank = search->job->ranks[*at].rank;
        size_t count;
        const struct rs_share *shares = rs_list_find(search->ledger->shares, rank, &count);
        for (size_t i = 0; i < count; i++) {
            const struct rs_work_part *task = rs_totals_find(tasks, &shares[i].task);
            struct load *load = &loads[task ? task - first : tasks->count];
            if (shares[i].seconds > load->most)
                *load = (struct load){task, load->total, shares[i].seconds, rank};
            load->total += shares[i].seconds;
        }
    }
    return loads;
}

/* The most uneven tasks, in order. One place is left for the whole of the work. */
static size_t most_uneven(const struct search *search, struct load chosen[RS_LAGGARD_LIMIT])
{
    struct load *loads = list_loads(search);
    size_t count = 0;
    for (const struct load *load = loads; load < loads + search->ledger->tasks->count; load++) {
        double own = excess(load, search->role.count);
        if (!load->task || own <= least_excess * search->job->wall_time)
            continue;
        size_t place = count;
        for (; place && excess(&chosen[place - 1], search->role.count) < own; place--)
            chosen[place] = chosen[place - 1];
        chosen[place] = *load;
        count += count < RS_LAGGARD_LIMIT - 1;
    }
    free(loads);
    return count;
}

/* Members are nearer to the slowest rank than to the mean. */
static struct rs_laggards select_members(const struct search *search, double total)
{
    const double *seconds = search->seconds;
    struct rs_laggards set = {.members = rs_allocate(search->job->rank_count, sizeof(bool)),
                              .peers = search->role.count,
                              .tasks = 1,
                              .slowest = *search->role.items};
    RS_EACH (&search->role, uint32_t, at)
        set.slowest = seconds[*at] > seconds[set.slowest] ? *at : set.slowest;
    set.most = seconds[set.slowest];
    double threshold = (set.most + total / (double)search->role.count) / 2, runner_up = 0,
           rounding = total * 1e-6;
    RS_EACH (&search->role, uint32_t, at) {
        bool is_member = set.members[*at] = seconds[*at] > threshold;
        set.count += is_member;
        total -= is_member ? seconds[*at] : 0;
        runner_up = is_member ? runner_up : fmax(runner_up, seconds[*at]);
        set.others_work += is_member ? 0 : search->work[*at];
    }
    double others = fmax(1, (double)(search->role.count - set.count));
    /* If the others have no share, the total is left with rounding errors. */
    set.others = total > rounding ? total / others : 0;
    set.others_work /= others;
    set.others_alike = runner_up - set.others < (set.most - set.others) / 4;
    return set;
}

/* Up to `wanted` seconds of the members' lateness, which no later task can then claim. */
static void claim_lateness(struct search *search, struct rs_laggards *set, double wanted)
{
    double extra_work = 0, caused = 0;
    RS_EACH (&search->role, uint32_t, at) {
        if (set->members[*at]) {
            extra_work = fmax(extra_work, search->extra_work[*at]);
            caused += search->caused[*at];
        }
    }
    double claimed = fmin(wanted, fmax(extra_work, caused));
    RS_EACH (&search->role, uint32_t, at) {
        if (set->members[*at]) {
            search->extra_work[*at] -= claimed;
            search->caused[*at] *= claimed < caused ? 1 - claimed / caused : 0;
        }
    }
    set->cost = set->task_cost = claimed;
}

/* Code that only the first rank runs, or one rank once, in a program that is otherwise parallel.
 * Where that recurs, the others may have the same code and next to nothing to do in it. */
static bool is_serial(const struct search *search, const struct rs_laggards *set, double excess)
{
    const struct rs_job *job = search->job;
    bool alone = set->count == 1 && set->others < set->most / 20 && set->cost > 0.7 * excess;
    double least_work = job->wall_time / (set->task->entries <= FEW_ENTRIES ? 20 : 5);
    bool otherwise_parallel = set->others_work > least_work &&
                              search->work[set->slowest] - set->most > set->others_work / 2;
    return alone && otherwise_parallel &&
           (set->slowest == *search->role.items || set->task->entries <= 1);
}

static bool mostly_the_same(const struct rs_laggards *a, const struct rs_laggards *b, size_t ranks)
{
    size_t common = 0;
    for (size_t i = 0; i < ranks; i++)
        common += a->members[i] && b->members[i];
    return a->serial == b->serial && 2 * common >= a->count + b->count - common;
}

/* Returns the new count. */
static size_t merge(struct rs_laggards *found, size_t count, struct rs_laggards set, size_t ranks)
{
    for (size_t i = 0; i < count; i++) {
        if (mostly_the_same(&found[i], &set, ranks)) {
            found[i].cost += set.cost;
            found[i].extra += set.extra;
            found[i].tasks += set.task && set.cost > found[i].task_cost / 10;
            free(set.members);
            return count;
        }
    }
    found[count] = set;
    return count + 1;
}

static struct rs_laggards weigh_task(struct search *search, const struct load *load)
{
    const struct rs_job *job = search->job;
    const struct rs_list *list = search->ledger->shares;
    const struct rs_share *shares = list->items;
    memset(search->seconds, 0, job->rank_count * sizeof *search->seconds);
    for (size_t i = 0; i < list->count; i++)
        if (shares[i].task == load->task->name)
            search->seconds[rs_job_rank(job, list->ranks[i]) - job->ranks] = shares[i].seconds;
    search->seconds[rs_job_rank(job, load->busiest) - job->ranks] = load->most;
    struct rs_laggards set = select_members(search, load->total);
    set.task = load->task;
    claim_lateness(search, &set, excess(load, search->role.count));
    set.extra = (set.most - set.others) * set.cost / excess(load, search->role.count);
    set.serial = is_serial(search, &set, excess(load, search->role.count));
    return set;
}

/* For a rank that is a little slower in each of many tasks. */
static struct rs_laggards weigh_all_work(struct search *search)
{
    RS_EACH (&search->role, uint32_t, at)
        search->seconds[*at] = search->work[*at];
    struct rs_laggards set = select_members(search, search->total_work);
    claim_lateness(search, &set, search->extra_work[set.slowest]);
    if (set.cost > 0)
        set.extra = (set.most - set.others) * set.cost /
                    (set.most - search->total_work / (double)search->role.count);
    return set;
}

static struct search begin_search(const struct rs_job *job, size_t role)
{
    const struct rs_work *work = rs_work(job);
    struct search search = {.job = job,
                            .ledger = rs_work_has_regions(job) ? &work->regions : &work->stretches,
                            .role.items = rs_allocate(job->rank_count, sizeof(uint32_t)),
                            .work = work->seconds->items,
                            .extra_work = rs_allocate(job->rank_count, sizeof(double)),
                            .caused = rs_allocate(job->rank_count, sizeof(double)),
                            .seconds = rs_allocate(job->rank_count, sizeof(double))};
    for (uint32_t i = 0; i < job->rank_count; i++) {
        if (rs_roles(job)->of[i] == role) {
            search.role.items[search.role.count++] = i;
            search.total_work += search.work[i];
        }
    }
    /* Among roles, the waiting that a rank causes is mostly that of other roles. */
    const double *caused = rs_roles(job)->count == 1 ? rs_stalls_caused(job) : NULL;
    RS_EACH (&search.role, uint32_t, at) {
        search.extra_work[*at] = search.work[*at] - search.total_work / (double)search.role.count;
        search.caused[*at] = caused ? caused[*at] / (double)search.role.count : 0;
    }
    return search;
}

size_t rs_laggards_find(const struct rs_job *job, size_t role,
                        struct rs_laggards found[RS_LAGGARD_LIMIT])
{
    struct search search = begin_search(job, role);
    struct load loads[RS_LAGGARD_LIMIT];
    size_t task_count = most_uneven(&search, loads), count = 0;
    for (size_t i = 0; i <= task_count && search.role.count > 1; i++) {
        struct rs_laggards set =
            i < task_count ? weigh_task(&search, &loads[i]) : weigh_all_work(&search);
        if (set.cost > 0)
            count = merge(found, count, set, job->rank_count);
        else
            free(set.members);
    }
    free(search.role.items);
    free(search.extra_work);
    free(search.caused);
    free(search.seconds);
    return count;
}

/* Uneven work in a task is harmless if its ranks do less of something else meanwhile. So a task's
 * cost is its excess over the mean, but no more than its ranks were really late. */
#include "output/findings/laggards.h"

#include "base/command/memory.h"

#include <math.h>
#include <stdlib.h>

static const double least_excess = 0.002; /* of the run, for a task to be looked at */

struct search {
    const struct rs_job *job;
    size_t ranks;
    const double *work; /* by position */
    double mean_work;
    /* By position: two measures of lateness, less what tasks have accounted for. */
    double *extra_work, *caused;
    double *seconds; /* by position, in the task at hand */
};

static double excess(const struct rs_work_part *task, size_t ranks)
{
    return task->most - task->total / (double)ranks;
}

/* The most uneven tasks, in order. One place is left for the whole of the work. */
static size_t most_uneven(const struct rs_work_table *ledger, size_t ranks, double least,
                          const struct rs_work_part *tasks[RS_LAGGARD_LIMIT])
{
    size_t count = 0;
    RS_EACH (ledger->tasks, struct rs_work_part, task) {
        double own = excess(task, ranks);
        if (own <= least)
            continue;
        size_t place = count;
        for (; place && excess(tasks[place - 1], ranks) < own; place--)
            tasks[place] = tasks[place - 1];
        tasks[place] = task;
        count += count < RS_LAGGARD_LIMIT - 1;
    }
    return count;
}

/* Members are nearer to the slowest rank than to the mean. */
static struct rs_laggards select_members(const struct search *search, double total)
{
    const double *seconds = search->seconds;
    struct rs_laggards set = {.members = rs_allocate(search->ranks, sizeof(bool)), .tasks = 1};
    for (uint32_t i = 0; i < search->ranks; i++)
        set.slowest = seconds[i] > seconds[set.slowest] ? i : set.slowest;
    set.most = seconds[set.slowest];
    double threshold = (set.most + total / (double)search->ranks) / 2, runner_up = 0,
           rounding = total * 1e-6;
    for (size_t i = 0; i < search->ranks; i++) {
        set.members[i] = seconds[i] > threshold;
        set.count += set.members[i];
        total -= set.members[i] ? seconds[i] : 0;
        runner_up = set.members[i] ? runner_up : fmax(runner_up, seconds[i]);
    }
    /* If the others have no share, the total is left with rounding errors. */
    set.others = total > rounding && set.count < search->ranks
                     ? total / (double)(search->ranks - set.count)
                     : 0;
    set.others_alike = runner_up - set.others < (set.most - set.others) / 4;
    return set;
}

/* Up to `wanted` seconds of the members' lateness, which no later task can then claim. */
static double claim_lateness(struct search *search, const bool *members, double wanted)
{
    double extra_work = 0, caused = 0;
    for (size_t i = 0; i < search->ranks; i++) {
        if (members[i]) {
            extra_work = fmax(extra_work, search->extra_work[i]);
            caused += search->caused[i];
        }
    }
    double claimed = fmin(wanted, fmax(extra_work, caused));
    for (size_t i = 0; i < search->ranks; i++) {
        if (members[i]) {
            search->extra_work[i] -= claimed;
            search->caused[i] *= claimed < caused ? 1 - claimed / caused : 0;
        }
    }
    return claimed;
}

/* Code that only the first rank runs, or one rank once, in a program that is otherwise parallel. */
static bool is_serial(const struct search *search, const struct rs_laggards *set)
{
    const struct rs_job *job = search->job;
    double own_work = search->work[set->slowest];
    double others_work =
        (search->mean_work * (double)search->ranks - own_work) / (double)(search->ranks - 1);
    bool alone = set->count == 1 && set->others < set->most / 20 &&
                 set->cost > 0.7 * excess(set->task, search->ranks);
    bool otherwise_parallel =
        others_work > job->wall_time / 20 && own_work - set->most > others_work / 2;
    return alone && otherwise_parallel &&
           (job->ranks[set->slowest].rank == 0 || set->task->entries <= 1);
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
            found[i].tasks += set.task && set.cost > found[i].task_cost / 10;
            free(set.members);
            return count;
        }
    }
    found[count] = set;
    return count + 1;
}

static struct rs_laggards weigh_task(struct search *search, const struct rs_work_table *ledger,
                                     const struct rs_work_part *task)
{
    const struct rs_job *job = search->job;
    const struct rs_share *shares = ledger->shares->items;
    memset(search->seconds, 0, search->ranks * sizeof *search->seconds);
    for (size_t i = 0; i < ledger->shares->count; i++)
        if (shares[i].task == task->name)
            search->seconds[rs_job_rank(job, ledger->shares->ranks[i]) - job->ranks] =
                shares[i].seconds;
    search->seconds[rs_job_rank(job, task->busiest) - job->ranks] = task->most;
    struct rs_laggards set = select_members(search, task->total);
    set.task = task;
    set.cost = set.task_cost = claim_lateness(search, set.members, excess(task, search->ranks));
    set.serial = is_serial(search, &set);
    return set;
}

/* For a rank that is a little slower in each of many tasks. */
static struct rs_laggards weigh_all_work(struct search *search)
{
    for (size_t i = 0; i < search->ranks; i++)
        search->seconds[i] = search->work[i];
    struct rs_laggards set = select_members(search, search->mean_work * (double)search->ranks);
    set.cost = set.task_cost = claim_lateness(search, set.members, search->extra_work[set.slowest]);
    return set;
}

size_t rs_laggards_find(const struct rs_job *job, struct rs_laggards found[RS_LAGGARD_LIMIT])
{
    const struct rs_work *work = rs_work(job);
    size_t ranks = job->rank_count;
    struct search search = {.job = job,
                            .work = work->seconds->items,
                            .mean_work = rs_mean(job, work->seconds->items),
                            .ranks = ranks,
                            .extra_work = rs_allocate(ranks, sizeof(double)),
                            .caused = rs_allocate(ranks, sizeof(double)),
                            .seconds = rs_allocate(ranks, sizeof(double))};
    const double *caused = rs_stalls_caused(job);
    for (size_t i = 0; i < ranks; i++) {
        search.extra_work[i] = search.work[i] - search.mean_work;
        search.caused[i] = caused[i] / (double)ranks;
    }

    const struct rs_work_table *ledger =
        rs_work_has_regions(job) ? &work->regions : &work->stretches;
    const struct rs_work_part *tasks[RS_LAGGARD_LIMIT];
    size_t task_count = most_uneven(ledger, ranks, least_excess * job->wall_time, tasks), count = 0;
    for (size_t i = 0; i <= task_count; i++) {
        struct rs_laggards set =
            i < task_count ? weigh_task(&search, ledger, tasks[i]) : weigh_all_work(&search);
        if (set.cost > 0)
            count = merge(found, count, set, ranks);
        else
            free(set.members);
    }
    free(search.extra_work);
    free(search.caused);
    free(search.seconds);
    return count;
}

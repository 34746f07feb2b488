/* role_imbalance: one role has too few of the ranks, and the others wait for it. */
#include "base/command/print.h"
#include "output/findings/findings.h"
#include "output/stages/roles/roles.h"

#include <math.h>

enum { PARTS = 20 }; /* of a rank, where each role has only one */

static const double least_share = 0.1;
static const double least_work = 0.05; /* of the run; a role with less is there to answer */

struct plan {
    size_t count, slowest;
    double work[RS_ROLE_LIMIT]; /* of a rank, today */
    double ranks[RS_ROLE_LIMIT], better[RS_ROLE_LIMIT];
    double in_turn; /* seconds that the slowest role may be waiting for the others' work */
    double saving;
};

/* A role's work is taken to divide evenly among its ranks. */
static double work_with(const struct plan *plan, size_t role, double ranks)
{
    return plan->work[role] * plan->ranks[role] / ranks;
}

static double run_time(const struct plan *plan, const double *ranks)
{
    double longest = 0, others = 0, others_today = 0;
    for (size_t i = 0; i < plan->count; i++) {
        double work = work_with(plan, i, ranks[i]);
        longest = i == plan->slowest ? longest : fmax(longest, work);
        others += i == plan->slowest ? 0 : work;
        others_today += i == plan->slowest ? 0 : plan->work[i];
    }
    double in_turn = others_today > 0 ? plan->in_turn * others / others_today : 0;
    return fmax(longest, work_with(plan, plan->slowest, ranks[plan->slowest]) + in_turn);
}

/* From the role that misses them least to the busiest. False once that would not even them out. */
static bool move(const struct plan *plan, double *ranks, double step)
{
    size_t to = 0, from = 0;
    double most = 0, least = INFINITY;
    for (size_t i = 0; i < plan->count; i++) {
        double now = work_with(plan, i, ranks[i]);
        double then = ranks[i] > 1.5 * step ? work_with(plan, i, ranks[i] - step) : INFINITY;
        to = now > most ? i : to;
        most = fmax(most, now);
        from = then < least ? i : from;
        least = fmin(least, then);
    }
    if (least >= most)
        return false;
    ranks[from] -= step;
    ranks[to] += step;
    return true;
}

static void search(struct plan *plan, double step)
{
    double ranks[RS_ROLE_LIMIT] = {0}, today = run_time(plan, plan->ranks), steps = 0;
    for (size_t i = 0; i < plan->count; i++)
        steps += (plan->better[i] = ranks[i] = plan->ranks[i]) / step;
    for (size_t left = (size_t)steps; left && move(plan, ranks, step); left--) {
        double saving = today - run_time(plan, ranks);
        if (saving <= plan->saving)
            continue;
        plan->saving = saving;
        for (size_t i = 0; i < plan->count; i++)
            plan->better[i] = ranks[i];
    }
}

/* `taken` is the work of each position that does not count; may be NULL. */
static struct plan make_plan(const struct rs_job *job, const double *taken)
{
    const struct rs_roles *roles = rs_roles(job);
    struct plan plan = {.count = roles->count};
    for (size_t i = 0; i < plan.count; i++) {
        plan.work[i] = roles->items[i].work;
        plan.ranks[i] = (double)roles->items[i].ranks.members;
    }
    for (size_t i = 0; i < job->rank_count && taken; i++)
        plan.work[roles->of[i]] =
            fmax(0, plan.work[roles->of[i]] - taken[i] / plan.ranks[roles->of[i]]);
    for (size_t i = 0; i < plan.count; i++)
        plan.slowest = plan.work[i] > plan.work[plan.slowest] ? i : plan.slowest;

    double others = 0, least_wait = INFINITY; /* unknown waiting is NaN, which fmin passes over */
    bool others_serve = true;
    for (size_t i = 0; i < plan.count; i++) {
        others = i == plan.slowest ? others : fmax(others, plan.work[i]);
        others_serve &= i == plan.slowest || roles->items[i].serves;
    }
    for (size_t i = 0; i < job->rank_count; i++)
        if (roles->of[i] == plan.slowest)
            least_wait = fmin(least_wait, job->ranks[i].wait_time);
    double unoccupied = fmax(0, job->wall_time - roles->items[plan.slowest].most_work);
    plan.in_turn = fmin(others, fmin(unoccupied, least_wait));

    if (job->rank_count > plan.count)
        search(&plan, 1);
    else if (!others_serve && others >= least_work * job->wall_time)
        search(&plan, 1.0 / PARTS);
    return plan;
}

static rs_text advise(const struct rs_job *job, const struct plan *plan, size_t donor)
{
    const struct rs_roles *roles = rs_roles(job);
    const char *to = rs_string(roles->items[plan->slowest].name);
    const char *from = rs_string(roles->items[donor].name);
    if (job->rank_count == plan->count)
        return rs_intern_format("Try giving %s more of the cores, as ranks or threads: about %.1f "
                                "for each that %s has. "
                                "With so few ranks, it may be better if all do both jobs.",
                                to, plan->better[plan->slowest] / plan->better[donor], from);
    double moved = 0;
    rs_text sizes = 0;
    for (size_t i = 0; i < plan->count; i++) {
        moved += fmax(0, plan->better[i] - plan->ranks[i]);
        if (plan->better[i] != plan->ranks[i])
            sizes = rs_intern_format("%s%s%s %.0f instead of %.0f", rs_string(sizes),
                                     sizes ? ", and " : "", rs_string(roles->items[i].name),
                                     plan->better[i], plan->ranks[i]);
    }
    return rs_intern_format(
        "Try moving %.0f rank%s: give %s.%s", moved, moved > 1 ? "s" : "", rs_string(sizes),
        plan->ranks[plan->slowest] > 1
            ? ""
            : " If only one rank can do that job, make it quicker, or hand parts to the others.");
}

static void report(struct rs_job *job, const struct plan *plan)
{
    const struct rs_roles *roles = rs_roles(job);
    size_t donor = 0;
    for (size_t i = 0; i < plan->count; i++)
        if (plan->better[i] - plan->ranks[i] < plan->better[donor] - plan->ranks[donor])
            donor = i;
    const struct rs_role *slow = &roles->items[plan->slowest], *quick = &roles->items[donor];
    struct rs_finding finding = {.kind = "role_imbalance",
                                 .seconds = plan->saving,
                                 .function = slow->function,
                                 .advice = advise(job, plan, donor)};
    for (size_t i = 0; i < slow->ranks.count; i++)
        rs_ranges_add(&finding.ranks, slow->ranks.items[i].first, slow->ranks.items[i].last);
    finding.evidence =
        rs_intern_format("Groups of ranks run different code, and one needs more of the cores: %s "
                         "(%s) works for %s, "
                         "but %s (%s) only for %s. A better split would save %s.",
                         rs_string(slow->name), rs_finding_name_ranks(&slow->ranks),
                         rs_show_seconds(slow->work).text, rs_string(quick->name),
                         rs_finding_name_ranks(&quick->ranks), rs_show_seconds(quick->work).text,
                         rs_show_seconds(plan->saving).text);
    rs_finding_add(job, &finding);
}

static void judge(void *state, struct rs_job *job)
{
    (void)state;
    if (rs_roles(job)->count < 2)
        return;
    struct plan plan = make_plan(job, NULL), unexplained = make_plan(job, rs_explained_work(job));
    /* Roles wait for the slowest even where no better split exists, as a manager does. */
    for (size_t i = 0; i < plan.count; i++)
        job->explained += (unexplained.work[unexplained.slowest] - unexplained.work[i]) *
                          plan.ranks[i] / (double)job->rank_count;
    if (unexplained.slowest == plan.slowest && unexplained.saving >= plan.saving / 2 &&
        rs_worth_reporting(job, plan.saving, least_share))
        report(job, &plan);
}

const struct rs_stage rs_role_imbalance_stage = {.judge = judge};

#include "output/stages/roles/roles.h"

#include "base/command/memory.h"
#include "base/command/print.h"
#include "output/stages/analysis/work.h"
#include "output/stages/roles/cohorts.h"
#include "output/stages/roles/compare.h"
#include "output/stages/stacks/stacks.h"

#include <math.h>
#include <stdlib.h>

enum { RANGES_SHOWN = 3, ROLES_SHOWN = 4 };

struct row {
    rs_text name, function, ranks;
    double work_time, work_time_max;
};

static const struct rs_column columns[] = {
    RS_TEXT_COLUMN(struct row, name, "its program, or the function or line that marks it"),
    RS_TEXT_COLUMN(struct row, function, "the costliest that only it runs; empty if none"),
    RS_TEXT_COLUMN(struct row, ranks, "its members, as ranges such as 0-3,8"),
    RS_COLUMN(struct row, work_time, "s",
              "its mean rank's time outside MPI, or in MPI's file calls"),
    RS_COLUMN(struct row, work_time_max, "s", "the same of its busiest rank"),
};

struct groups {
    struct rs_mix mixes[RS_ROLE_LIMIT];
    size_t count;
    uint8_t *of; /* by cohort */
};

const struct rs_roles *rs_roles(const struct rs_job *job)
{
    return rs_job_state(job, &rs_roles_stage);
}

/* The most alike of those that it does not differ from; groups->count if there is none. */
static size_t group_for(const struct groups *groups, const struct rs_cohort *cohort,
                        double wall_time)
{
    size_t best = groups->count;
    double most = 0;
    for (size_t i = 0; i < groups->count; i++) {
        if (!cohort->is_rest && rs_mixes_differ(&cohort->mix, &groups->mixes[i], wall_time))
            continue;
        double overlap = rs_mix_overlap(&cohort->mix, &groups->mixes[i]);
        if (best == groups->count || rs_longer_first(overlap, most) < 0) {
            best = i;
            most = overlap;
        }
    }
    return best;
}

/* Tasks that were dealt out by chance can make the first cohorts differ, but not the whole groups.
 */
static bool join_two(struct groups *groups, size_t cohorts, double wall_time)
{
    for (size_t i = 0; i < groups->count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (rs_mixes_differ(&groups->mixes[i], &groups->mixes[j], wall_time))
                continue;
            rs_mix_add(&groups->mixes[j], &groups->mixes[i]);
            rs_mix_free(&groups->mixes[i]);
            groups->mixes[i] = groups->mixes[--groups->count];
            for (uint8_t *of = groups->of; of < groups->of + cohorts; of++)
                *of = (uint8_t)(*of == i ? j : *of == groups->count ? i : *of);
            return true;
        }
    }
    return false;
}

/* Cohorts with much work come first, so that those with few samples meet pooled groups. */
static bool make_groups(struct groups *groups, const struct rs_job *job)
{
    const struct rs_cohorts *cohorts = rs_cohorts(job);
    for (size_t i = 0; i < cohorts->count; i++) {
        size_t group = group_for(groups, &cohorts->items[i], job->wall_time);
        if (group == RS_ROLE_LIMIT)
            return false;
        if (group == groups->count)
            groups->mixes[groups->count++] = rs_mix_new();
        rs_mix_add(&groups->mixes[group], &cohorts->items[i].mix);
        groups->of[i] = (uint8_t)group;
    }
    while (join_two(groups, cohorts->count, job->wall_time))
        continue;
    return groups->count > 1;
}

static void describe(struct rs_role *role, const struct groups *groups, size_t which,
                     const struct rs_job *job)
{
    const struct rs_mix *mix = &groups->mixes[which];
    rs_text program = rs_mix_sums(mix)->program;
    bool shares_program = false;
    for (size_t i = 0; i < groups->count; i++) {
        shares_program |= i != which && rs_mix_sums(&groups->mixes[i])->program == program;
        role->serves |= i != which && rs_mix_serves(mix, &groups->mixes[i], job->wall_time);
    }
    const struct rs_mix_row *mark = rs_mix_hallmark(groups->mixes, groups->count, which);
    role->function = mark ? mark->function : 0;
    role->name = program;
    if (shares_program && mark && !mark->function)
        role->name = rs_intern(rs_work_name_site(job, mark->line));
    else if (shares_program && mark)
        role->name = mark->line ? mark->line : rs_short_name(mark->function);
}

static void assign(struct rs_roles *roles, const struct groups *groups, const struct rs_job *job)
{
    const struct rs_cohort_member *members = rs_cohorts(job)->members;
    struct rs_role *role_of[RS_ROLE_LIMIT] = {0};
    roles->count = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        size_t group = groups->of[members[i].cohort];
        if (!role_of[group]) {
            role_of[group] = &roles->items[roles->count++];
            describe(role_of[group], groups, group, job);
        }
        struct rs_role *role = role_of[group];
        roles->of[i] = (uint8_t)(role - roles->items);
        rs_ranges_add(&role->ranks, job->ranks[i].rank, job->ranks[i].rank);
        role->work += members[i].work / rs_mix_sums(&groups->mixes[group])->ranks;
        role->most_work = fmax(role->most_work, members[i].work);
    }
}

static void end(void *state, struct rs_job *job)
{
    struct rs_roles *roles = state;
    roles->count = 1;
    roles->of = rs_allocate(job->rank_count, sizeof *roles->of);
    struct groups groups = {.of = rs_allocate(rs_cohorts(job)->count, sizeof *groups.of)};
    const struct rs_sampling *sampling = rs_stacks(job)->sampling->items;
    if (sampling->ranks_on && make_groups(&groups, job))
        assign(roles, &groups, job);
    for (size_t i = 0; i < groups.count; i++)
        rs_mix_free(&groups.mixes[i]);
    free(groups.of);

    struct rs_table *table =
        RS_JOB_TABLE(job, "roles", "ranks that run other code than the rest", columns);
    for (size_t i = 0; i < roles->count && roles->count > 1; i++) {
        const struct rs_role *role = &roles->items[i];
        char *ranks = rs_ranges_text(&role->ranks, 0);
        rs_table_append(table, &(struct row){role->name, role->function, rs_intern(ranks),
                                             role->work, role->most_work});
        free(ranks);
    }
}

static void summary(void *state, const struct rs_job *job, FILE *out)
{
    const struct rs_roles *roles = state;
    if (roles->count < 2)
        return;
    rs_text line = 0;
    for (size_t i = 0; i < roles->count && i < ROLES_SHOWN; i++) {
        const struct rs_role *role = &roles->items[i];
        char *ranks = rs_ranges_text(&role->ranks, RANGES_SHOWN);
        line =
            rs_intern_format("%s%s%s on rank%s %s %sworks %.0f%%%s", rs_string(line), i ? "; " : "",
                             rs_string(role->name), role->ranks.members > 1 ? "s" : "", ranks,
                             role->serves ? "only answers, and " : "",
                             100 * role->work / job->wall_time, i ? "" : " of the run");
        free(ranks);
    }
    if (roles->count > ROLES_SHOWN)
        line = rs_intern_format("%s; and %zu more", rs_string(line), roles->count - ROLES_SHOWN);
    fputc('\n', out);
    rs_print_wrapped(out, "Roles  ", "%s", rs_string(line));
}

static void release(void *state)
{
    struct rs_roles *roles = state;
    for (size_t i = 0; i < roles->count; i++)
        rs_ranges_free(&roles->items[i].ranks);
    free(roles->of);
}

const struct rs_stage rs_roles_stage = {sizeof(struct rs_roles), .end = end, .summary = summary,
                                        .summary_place = 23, .release = release};

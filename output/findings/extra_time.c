#include "output/findings/extra_time.h"

#include "base/command/memory.h"
#include "base/command/print.h"
#include "output/stages/roles/cohorts.h"
#include "output/stages/roles/roles.h"
#include "output/stages/stacks/stacks.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_NAMED = 3 };

static const double sure = 3;         /* standard deviations */
static const double most_of_it = 0.7; /* of the extra time */
/* A late rank's computing over the others'. Throttled cores reach the first, and none the second.
 */
static const double slowest_likely_core = 4, slowest_core = 8;
/* Of the others' peak, and in bytes: ranks with equal parts of a problem differ by less. */
static const double more_memory_share = 0.1, more_memory = 8e6;

struct sides {
    const struct rs_mix *late, *others;
    double extra; /* the seconds to account for */
};

/* The mean rank's seconds on each side. */
struct gap {
    double late, others, excess, noise;
};

#define GAP_IN(sides, member) \
    gap_of(sides, rs_mix_sums((sides)->late)->member / rs_mix_sums((sides)->late)->ranks, \
           rs_mix_sums((sides)->others)->member / rs_mix_sums((sides)->others)->ranks)

static struct gap gap_of(const struct sides *sides, double late, double others)
{
    return (struct gap){
        late, others, late - others,
        sqrt(late * rs_mix_grain(sides->late) + others * rs_mix_grain(sides->others))};
}

static struct gap own_gap(const struct sides *sides, const struct rs_mix_row *row)
{
    return gap_of(sides, rs_mix_mean(sides->late, row).own, rs_mix_mean(sides->others, row).own);
}

/* A far larger excess is not this finding's. */
static bool accounts_for(const struct sides *sides, struct gap gap, double share)
{
    return gap.excess > sure * gap.noise && gap.excess >= share * sides->extra &&
           gap.excess - sure * gap.noise <= 1.25 * sides->extra;
}

static bool only_late_runs(const struct sides *sides, const struct rs_mix_row *row)
{
    struct rs_mix_row theirs = rs_mix_mean(sides->others, row);
    return theirs.own + theirs.all <= 0;
}

struct suspect {
    const struct rs_mix_row *row;
    double excess;
};

static int most_excess_first(const void *left, const void *right)
{
    const struct suspect *a = left, *b = right;
    int order = rs_longer_first(a->excess, b->excess);
    return order ? order : rs_mix_row_order(a->row, b->row);
}

/* A rank with a serial phase can lag elsewhere too. Then each finding gets its own sort of code. */
static size_t list_suspects(const struct sides *sides, bool serial, struct suspect *suspects)
{
    size_t count = 0, kept = 0;
    double sum = 0, fitting = 0;
    RS_EACH (sides->late->rows, struct rs_mix_row, row) {
        struct gap gap = own_gap(sides, row);
        if (!accounts_for(sides, gap, 0.1))
            continue;
        suspects[count++] = (struct suspect){row, gap.excess};
        sum += gap.excess;
        fitting += only_late_runs(sides, row) == serial ? gap.excess : 0;
    }
    bool chooses = sum > 1.25 * sides->extra && fitting > sides->extra / 2;
    for (size_t i = 0; i < count; i++)
        if (!chooses || only_late_runs(sides, suspects[i].row) == serial)
            suspects[kept++] = suspects[i];
    qsort(suspects, kept, sizeof *suspects, most_excess_first);
    return kept < MOST_NAMED ? kept : MOST_NAMED;
}

/* The innermost routine with most of the extra time beneath it, unless all work is beneath it. */
static const struct rs_mix_row *common_caller(const struct sides *sides, bool exclusive)
{
    const struct rs_mix_row *best = NULL;
    RS_EACH (sides->late->rows, struct rs_mix_row, row) {
        struct gap gap =
            gap_of(sides, rs_mix_mean(sides->late, row).work, rs_mix_mean(sides->others, row).work);
        bool may_be_decorator = strstr(rs_string(row->function), "<locals>");
        if (!row->is_telling || may_be_decorator || !accounts_for(sides, gap, most_of_it) ||
            gap.others > most_of_it * GAP_IN(sides, sampled).others ||
            (exclusive && !only_late_runs(sides, row)))
            continue;
        if (!best || row->depth > best->depth ||
            (row->depth == best->depth && rs_mix_row_order(row, best) < 0))
            best = row;
    }
    return best;
}

static rs_text list_names(const struct suspect *suspects, size_t count)
{
    rs_text text = rs_intern("in");
    for (size_t i = 0; i < count; i++) {
        const struct rs_mix_row *row = suspects[i].row;
        const char *name = rs_string(row->line ? row->line : rs_short_name(row->function));
        if (row->line && *rs_string(row->function) != '<')
            name = rs_string(
                rs_intern_format("%s at %s", rs_string(rs_short_name(row->function)), name));
        text = rs_intern_format("%s%s %s (%s)", rs_string(text),
                                !i              ? ""
                                : i + 1 < count ? ","
                                                : " and",
                                name, rs_show_seconds(suspects[i].excess).text);
    }
    return text;
}

static void name_code(const struct rs_job *job, const struct sides *sides, bool serial,
                      struct rs_extra_time *found)
{
    struct suspect *suspects = rs_allocate(sides->late->rows->count + 1, sizeof *suspects);
    size_t count = list_suspects(sides, serial, suspects);
    double named = 0, exclusive = 0;
    for (size_t i = 0; i < count; i++) {
        named += suspects[i].excess;
        exclusive += only_late_runs(sides, suspects[i].row) ? suspects[i].excess : 0;
    }
    const struct rs_mix_row *first = common_caller(sides, false);
    /* A script's line may start the whole calculation, in a package whose functions say more. */
    bool starts_all =
        first && count && suspects->row->line &&
        own_gap(sides, suspects->row).others > most_of_it * GAP_IN(sides, sampled).others;
    if (count && suspects->row->is_telling && !starts_all &&
        named >= sides->extra / (first ? 2 : 4)) {
        first = suspects->row;
        found->places = list_names(suspects, count);
    } else if (first) {
        found->places = rs_intern_format("under %s", rs_string(rs_short_name(first->function)));
    }
    free(suspects);
    if (!first)
        return;
    const struct rs_code_total *total =
        rs_totals_find(rs_stacks(job)->code.totals, &first->function);
    found->function = first->function;
    found->is_script = first->line;
    found->line = first->line || !total ? first->line : total->line;
    found->is_exclusive =
        rs_mix_sums(sides->others)->samples >= RS_FEW_SAMPLES &&
        (exclusive >= fmax(most_of_it * named, sides->extra / 2) || common_caller(sides, true));
}

static void conclude(struct rs_extra_time *found, enum rs_cause cause, rs_text reason)
{
    found->cause = cause;
    found->reason = reason;
}

static void ask_activities(const struct sides *sides, struct rs_extra_time *found)
{
    const struct {
        enum rs_cause cause;
        double excess;
        const char *words;
    } parts[] = {
        {RS_CAUSE_CPU_WAIT, GAP_IN(sides, cpu_wait).excess, "waiting for a CPU"},
        {RS_CAUSE_IO, GAP_IN(sides, io).excess, "in file calls"},
        {RS_CAUSE_BLOCKED, GAP_IN(sides, blocked).excess, "asleep"},
    };
    for (size_t i = 0; i < RS_COUNT_OF(parts) && !found->cause; i++)
        if (parts[i].excess > sides->extra / 2 && parts[i].excess < 2 * sides->extra)
            conclude(found, parts[i].cause,
                     rs_intern_format("It spends %s more than they do %s.",
                                      rs_show_seconds(parts[i].excess).text, parts[i].words));
    struct gap io = GAP_IN(sides, io);
    found->is_exclusive |= found->cause == RS_CAUSE_IO && io.others < io.late / 20;
}

/* False if nothing was counted in the extra time. */
static bool ask_counters(const struct sides *sides, struct rs_extra_time *found)
{
    struct gap time = GAP_IN(sides, pace.seconds), cycles = GAP_IN(sides, pace.cycles),
               instructions = GAP_IN(sides, pace.instructions);
    if (instructions.others <= 0 || time.others <= 0 || time.excess < most_of_it * sides->extra)
        return false;
    double longer = time.excess / time.others, more = instructions.excess / instructions.others;
    const char *how = "";
    if (cycles.others > 0 && cycles.late > 0)
        how = cycles.excess / cycles.others < longer / 2
                  ? ", at a lower clock rate"
                  : ", with more cycles for each, as when memory is slow or the core is shared";
    if (more >= most_of_it * longer)
        conclude(found, RS_CAUSE_MORE_WORK,
                 rs_intern_format("It has more work: %.2f times their instructions.", 1 + more));
    else if (fabs(more) <= longer / 4)
        conclude(found, RS_CAUSE_SLOW_CORE,
                 rs_intern_format("Its core is slower: it takes %.2f times as long for about as "
                                  "many instructions%s.",
                                  1 + longer, how));
    return true;
}

/* All functions take longer, as they would on a slower core or on a larger part of the problem. */
static void ask_memory(const struct sides *sides, double times, struct rs_extra_time *found)
{
    struct gap memory = GAP_IN(sides, memory);
    if (memory.excess > fmax(more_memory, more_memory_share * memory.others)) {
        conclude(found, RS_CAUSE_MORE_WORK,
                 rs_intern_format("Its main functions all take about %.1f times as long and it "
                                  "holds %s more memory, which points to more of the problem.",
                                  times, rs_show_bytes(memory.excess).text));
    } else if (times < slowest_likely_core) {
        found->is_guess = true;
        conclude(
            found, RS_CAUSE_SLOW_CORE,
            rs_intern_format("Its main functions all take about %.1f times as long, which "
                             "points to a slower core, unless it has more of everything to do.",
                             times));
    }
}

/* A slow core slows all functions. Only those with enough samples to tell have a say. */
static void ask_functions(const struct sides *sides, struct rs_extra_time *found)
{
    struct gap all = GAP_IN(sides, compute), sampled = GAP_IN(sides, sampled);
    double longer = all.excess / all.others, steady = 0, slower = 0;
    size_t slower_count = 0;
    RS_EACH (sides->others->rows, struct rs_mix_row, row) {
        struct gap gap = own_gap(sides, row);
        double expected = longer * gap.others;
        double noise = gap_of(sides, gap.others + expected, gap.others).noise;
        if (gap.others < sampled.others / 20 || expected < sure * noise)
            continue;
        if (gap.excess < expected / 4 && expected - gap.excess > sure * noise) {
            steady += gap.others;
        } else if (gap.excess > expected / 2 && gap.excess < expected * 1.5) {
            slower += gap.others;
            slower_count++;
        }
    }
    if (found->is_exclusive || (found->function && longer + 1 > slowest_core))
        conclude(found, RS_CAUSE_MORE_WORK, 0);
    else if (found->function && steady > sampled.others / 5)
        conclude(found, RS_CAUSE_MORE_WORK,
                 rs_intern("Its other functions are no slower, so it has more work there."));
    else if (slower_count > 1 && steady == 0 && slower > most_of_it * sampled.others)
        ask_memory(sides, 1 + longer, found);
}

/* Cohorts that hold both late ranks and others are on neither side. */
static bool take_sides(const struct rs_job *job, const struct rs_laggards *set, struct rs_mix *late,
                       struct rs_mix *others)
{
    const struct rs_cohorts *cohorts = rs_cohorts(job);
    const uint8_t *role_of = rs_roles(job)->of;
    double *members = rs_allocate(cohorts->count, sizeof *members);
    bool *of_role = rs_allocate(cohorts->count, sizeof *of_role);
    for (size_t i = 0; i < job->rank_count; i++) {
        members[cohorts->members[i].cohort] += set->members[i];
        of_role[cohorts->members[i].cohort] = role_of[i] == role_of[set->slowest];
    }
    for (size_t i = 0; i < cohorts->count; i++) {
        const struct rs_mix *mix = &cohorts->items[i].mix;
        double share = members[i] / rs_mix_sums(mix)->ranks;
        if (i == cohorts->members[set->slowest].cohort && share > most_of_it)
            rs_mix_add(late, mix);
        else if (of_role[i] && share < 0.1)
            rs_mix_add(others, mix);
    }
    free(members);
    free(of_role);
    return rs_mix_sums(late)->ranks > 0 && rs_mix_sums(others)->ranks > 0;
}

struct rs_extra_time rs_extra_time_of(const struct rs_job *job, const struct rs_laggards *set)
{
    struct rs_extra_time found = {0};
    struct rs_mix late = rs_mix_new(), others = rs_mix_new();
    struct sides sides = {&late, &others, set->extra};
    if (take_sides(job, set, &late, &others)) {
        /* Ranks without samples would seem to run nothing. */
        const struct rs_sampling *sampling = rs_stacks(job)->sampling->items;
        bool are_sampled = sampling->ranks_on && !sampling->ranks_off;
        if (are_sampled)
            name_code(job, &sides, set->serial, &found);
        ask_activities(&sides, &found);
        bool computes = !found.cause && GAP_IN(&sides, compute).excess >= most_of_it * set->extra;
        if (computes && !ask_counters(&sides, &found) && are_sampled)
            ask_functions(&sides, &found);
    }
    rs_mix_free(&late);
    rs_mix_free(&others);
    return found;
}

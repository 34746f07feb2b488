#include "output/summary/positions.h"

#include "base/command/memory.h"
#include "base/command/print.h"
#include "base/command/ranges.h"
#include "output/symbols/routines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RANGES_SHOWN = 4, MISSING_SHOWN = 12, CALLERS_SHOWN = 8 };

struct group {
    rs_text state;
    struct rs_position position; /* the first rank's */
    bool peers_differ, lacks_stack;
    double shortest, longest;
    struct rs_ranges ranks;
};

struct row {
    rs_text ranks, state, call, site, region, stack, line, path;
    int32_t peer;
    double time;
};

static const struct rs_column columns[] = {
    RS_TEXT_COLUMN(struct row, ranks, "as ranges such as 0-3,8"),
    RS_TEXT_COLUMN(struct row, state, "running, aborted, exited or killed"),
    RS_TEXT_COLUMN(struct row, call, "the call that they were in; empty if none"),
    RS_TEXT_COLUMN(struct row, site, "where that call was made"),
    RS_TEXT_COLUMN(struct row, region, "the innermost open region"),
    RS_COLUMN(struct row, peer, "", "whom they all name; -3 for any rank, -4 for none or several"),
    RS_COLUMN(struct row, time, "s", "the longest in that call or, outside one, since the last"),
    RS_TEXT_COLUMN(struct row, stack, "their functions when last sampled, outermost first"),
    RS_TEXT_COLUMN(struct row, line, "outside a call, the innermost known line, if they agree"),
    RS_TEXT_COLUMN(struct row, path, "the file of a file call"),
};

struct rs_positions {
    struct rs_index groups;
    struct rs_ranges gaps;
    int32_t next_rank, world_size;
};

struct rs_positions *rs_positions_begin(int32_t world_size)
{
    struct rs_positions *positions = rs_allocate(1, sizeof *positions);
    positions->groups.value_size = sizeof(struct group);
    positions->world_size = world_size;
    return positions;
}

/* Ranks in one call part company only where their stacks are known to differ. */
static struct group *group_for(struct rs_positions *positions, rs_text state,
                               const struct rs_position *position)
{
    rs_text key[] = {state, position->call, position->site, position->region, position->path, 0};
    if (position->site) {
        struct group *first = rs_index_at(&positions->groups, key, sizeof key);
        if (!first->position.stack)
            first->position.stack = position->stack;
        if (!position->stack || position->stack == first->position.stack)
            return first;
    }
    key[RS_COUNT_OF(key) - 1] = position->stack;
    return rs_index_at(&positions->groups, key, sizeof key);
}

void rs_positions_add(struct rs_positions *positions, int32_t rank, rs_text state,
                      const struct rs_position *position)
{
    struct group *group = group_for(positions, state, position);
    if (!group->state)
        *group = (struct group){state, *position, false, false, NAN, NAN, {0}};
    group->lacks_stack |= !position->stack;
    group->position.stack_is_old |= position->stack_is_old;
    if (position->line != group->position.line)
        group->position.line = 0;
    group->peers_differ |= position->peer != group->position.peer;
    group->shortest = fmin(group->shortest, position->time);
    group->longest = fmax(group->longest, position->time);
    rs_ranges_add(&group->ranks, rank, rank);
    rs_ranges_add(&positions->gaps, positions->next_rank, rank - 1);
    positions->next_rank = rank + 1;
}

char *rs_positions_missing(const struct rs_positions *positions, size_t limit)
{
    struct rs_ranges missing = {0};
    for (size_t i = 0; i < positions->gaps.count; i++)
        rs_ranges_add(&missing, positions->gaps.items[i].first, positions->gaps.items[i].last);
    rs_ranges_add(&missing, positions->next_rank, positions->world_size - 1);
    char *text = rs_ranges_text(&missing, limit);
    rs_ranges_free(&missing);
    return text;
}

static void put_ranks(FILE *out, const struct rs_ranges *ranks)
{
    char *text = rs_ranges_text(ranks, RANGES_SHOWN);
    if (ranks->members == 1)
        fprintf(out, "rank %s", text);
    else
        fprintf(out, "%zu ranks (%s)", ranks->members, text);
    free(text);
}

static void put_peer(FILE *out, const struct group *group)
{
    static const char *const words[RS_CATEGORIES] = {
        [RS_CATEGORY_SEND] = "to",
        [RS_CATEGORY_RECEIVE] = "from",
        [RS_CATEGORY_WAIT] = "on",
        [RS_CATEGORY_POLL] = "from",
        [RS_CATEGORY_COLLECTIVE] = "with root",
        [RS_CATEGORY_COLLECTIVE_START] = "with root",
    };
    const char *word = words[group->position.category] ? words[group->position.category] : "with";
    int32_t peer = group->position.peer;
    if (group->peers_differ)
        fprintf(out, " %s different ranks", word);
    else if (peer >= 0)
        fprintf(out, " %s %d", word, peer);
    else if (peer == RS_PEER_ANY)
        fprintf(out, " %s any rank", word);
    else if (peer == RS_PEER_OTHER_WORLD)
        fprintf(out, " %s another world", word);
}

static rs_text stack_of(const struct group *group)
{
    return group->lacks_stack ? 0 : group->position.stack;
}

/* Takes the innermost name off a copy of a stack's text. NULL after the last. */
static const char *pop_name(char *stack)
{
    char *semicolon = strrchr(stack, ';');
    const char *name = *stack ? rs_string(rs_intern(semicolon ? semicolon + 1 : stack)) : NULL;
    *(semicolon ? semicolon : stack) = '\0';
    return name;
}

static void put_function(FILE *out, const struct rs_position *position, const char *name)
{
    fprintf(out, ", %s %s", position->stack_is_old ? "last seen in" : "in", name);
    if (position->line)
        fprintf(out, " (%s)", rs_string(position->line));
}

static void print_callers(const char *lead, char *stack, FILE *out)
{
    rs_text names = 0;
    for (int i = 0; *stack && i < CALLERS_SHOWN; i++)
        names = rs_intern_format("%s%s%s", rs_string(names), i ? " < " : "",
                                 rs_string(rs_short_name(rs_intern(pop_name(stack)))));
    if (names)
        rs_print_wrapped(out, lead, "%s%s", rs_string(names), *stack ? " < ..." : "");
}

/* With no line, the function says more than the library's offset. */
static void put_site(FILE *out, const struct rs_position *position)
{
    const char *site = rs_string(position->site), *offset = strstr(site, "+0x");
    if (offset && position->caller)
        fprintf(out, " in %s at %s", rs_string(position->caller), offset + 1);
    else
        fprintf(out, " at %s", site);
}

static void put_position(FILE *out, const struct group *group)
{
    const struct rs_position *position = &group->position;
    if (position->call) {
        fprintf(out, " in %s", rs_string(position->call));
        put_peer(out, group);
        if (position->path)
            fprintf(out, " on %s", rs_string(position->path));
        if (position->site)
            put_site(out, position);
    } else {
        fputs(" outside MPI", out);
    }
    if (group->shortest < 0.9 * group->longest)
        fprintf(out, " for %s to %s", rs_show_seconds(group->shortest).text,
                rs_show_seconds(group->longest).text);
    else if (!isnan(group->longest))
        fprintf(out, " for %s", rs_show_seconds(group->longest).text);
    if (position->region)
        fprintf(out, ", in region %.*s", 2 * RS_SUMMARY_WIDTH, rs_string(position->region));
}

static bool has_state(const struct group *group, const char *state)
{
    return strcmp(rs_string(group->state), state) == 0;
}

static void print_group(const struct group *group, bool some_run, FILE *out)
{
    char *line = NULL;
    size_t length = 0;
    char *stack = rs_format("%s", rs_string(stack_of(group)));
    FILE *buffer = rs_checked(open_memstream(&line, &length));
    put_ranks(buffer, &group->ranks);
    if (has_state(group, "finalized")) {
        fputs(" reached MPI_Finalize", buffer);
    } else {
        if (has_state(group, "exited") || (has_state(group, "aborted") && !group->position.call))
            fprintf(buffer, " %s,", rs_string(group->state));
        else if (has_state(group, "killed") && some_run)
            fputs(" ended,", buffer);
        put_position(buffer, group);
        if (*stack && !group->position.site)
            put_function(buffer, &group->position, pop_name(stack));
    }
    fclose(buffer);
    rs_print_wrapped(out, "  ", "%s", line);
    /* A site's line says enough where only the outermost function is above it. */
    if (!group->position.site || strchr(stack, ';') ||
        strstr(rs_string(group->position.site), "+0x"))
        print_callers("    called from ", stack, out);
    free(stack);
    free(line);
}

static int largest_first(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    if (a->ranks.members != b->ranks.members)
        return a->ranks.members > b->ranks.members ? -1 : 1;
    return a->ranks.items[0].first - b->ranks.items[0].first;
}

/* A hang's cause is usually among the few, so the smallest groups are shown as well. */
static void print_groups(const struct group *groups, size_t count, size_t limit, FILE *out)
{
    size_t skipped = count > limit ? count - limit : 0, skip_from = (limit + 1) / 2;
    size_t skipped_ranks = 0;
    bool some_run = false;
    for (size_t i = 0; i < count; i++)
        some_run |= has_state(&groups[i], "running");
    for (size_t i = 0; i < count; i++) {
        if (i >= skip_from && i < skip_from + skipped)
            skipped_ranks += groups[i].ranks.members;
        else
            print_group(&groups[i], some_run, out);
    }
    if (skipped)
        fprintf(out, "  and %zu more rank%s elsewhere\n", skipped_ranks,
                skipped_ranks == 1 ? "" : "s");
}

/* There must be a group. The caller frees the array. */
static struct group *sorted_groups(const struct rs_positions *positions)
{
    size_t count = positions->groups.count;
    struct group *groups = rs_allocate(count, sizeof *groups);
    memcpy(groups, positions->groups.values, count * sizeof *groups);
    qsort(groups, count, sizeof *groups, largest_first);
    return groups;
}

void rs_positions_write(const struct rs_positions *positions, struct rs_job *job)
{
    struct rs_table *table =
        RS_JOB_TABLE(job, "positions", "unfinished ranks that were in the same place", columns);
    struct group *groups = sorted_groups(positions);
    for (const struct group *group = groups; group < groups + positions->groups.count; group++) {
        if (has_state(group, "finalized"))
            continue;
        const struct rs_position *at = &group->position;
        char *ranks = rs_ranges_text(&group->ranks, 0);
        rs_table_append(table, &(struct row){rs_intern(ranks), group->state, at->call, at->site,
                                             at->region, stack_of(group), at->line, at->path,
                                             group->peers_differ ? RS_PEER_NONE : at->peer,
                                             group->longest});
        free(ranks);
    }
    free(groups);
}

void rs_positions_print(const struct rs_positions *positions, size_t limit, FILE *out)
{
    if (!positions->groups.count)
        return;
    struct group *groups = sorted_groups(positions);
    print_groups(groups, positions->groups.count, limit, out);
    free(groups);

    size_t absent =
        positions->gaps.members + (size_t)(positions->world_size - positions->next_rank);
    char *missing = rs_positions_missing(positions, MISSING_SHOWN);
    if (absent == 1)
        rs_print_wrapped(out, "  ", "rank %s is missing: no record was found", missing);
    else if (absent)
        rs_print_wrapped(out, "  ", "%zu ranks (%s) are missing: no records were found", absent,
                         missing);
    free(missing);
}

void rs_positions_free(struct rs_positions *positions)
{
    for (uint32_t i = 0; i < positions->groups.count; i++)
        rs_ranges_free(&((struct group *)positions->groups.values)[i].ranks);
    rs_index_free(&positions->groups);
    rs_ranges_free(&positions->gaps);
    free(positions);
}

/* Records of one identity form a part, until a rank comes up again: launchers reuse identities, and
 * so does a requeued job. A part is a run, unless its identity holds for one node alone; such parts
 * are joined by the rule in record_format.h. */
#include "output/commands/collect/runs.h"

#include "base/command/index.h"
#include "base/command/memory.h"

#include <stdlib.h>
#include <string.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Ranks leave MPI_Init together, but the nodes' clocks may differ. */
static const double JOIN_NANOSECONDS = 30e9;
enum { JOIN_CANDIDATES = 64 };

struct part {
    struct rs_found *records; /* in order of start */
    size_t count;
    rs_text shared;
    bool is_of_one_node;
};

static rs_text shared_name(rs_text run)
{
    const char *text = rs_string(run);
    return rs_intern_format("%.*s", (int)strcspn(text, "@"), text);
}

static int compare_processes(const struct rs_found *a, const struct rs_found *b)
{
    int order = ORDER(a->run, b->run);
    order = order ? order : ORDER(a->world_size, b->world_size);
    order = order ? order : ORDER(a->start_ns, b->start_ns);
    order = order ? order : ORDER(a->host, b->host);
    order = order ? order : ORDER(a->pid, b->pid);
    return order ? order : ORDER(a->rank, b->rank);
}

static int by_identity_and_start(const void *first, const void *second)
{
    const struct rs_found *a = first, *b = second;
    int order = compare_processes(a, b);
    order = order ? order : ORDER(b->seconds, a->seconds);
    return order ? order : ORDER(a->origin, b->origin);
}

static double gap_before(const struct rs_found *record)
{
    return (double)record->start_ns - (double)record[-1].start_ns;
}

/* Marks the copies, and sets `group` to 1 in the first record of each part and to 0 elsewhere. */
static void cut_into_parts(struct rs_found *records, size_t count)
{
    struct rs_index latest = {.value_size = sizeof(size_t)}; /* by rank: a position, plus one */
    size_t start = 0;
    for (size_t i = 0; i < count; i++) {
        struct rs_found *record = &records[i];
        record->group = 0;
        record->is_copy = i && compare_processes(record - 1, record) == 0;
        size_t *after_twin = rs_index_at(&latest, &record->rank, sizeof record->rank);
        if (i && (record->run != record[-1].run || record->world_size != record[-1].world_size)) {
            start = i;
        } else if (!record->is_copy && *after_twin > start) {
            /* The earlier run may lack ranks, so the later one begins after the longest pause. */
            start = i;
            for (size_t cut = *after_twin; cut < i; cut++)
                if (gap_before(&records[cut]) > gap_before(&records[start]))
                    start = cut;
        }
        *after_twin = i + 1;
        records[start].group = 1;
    }
    rs_index_free(&latest);
}

static int by_shared_and_start(const void *first, const void *second)
{
    const struct part *a = first, *b = second;
    int order = ORDER(a->shared, b->shared);
    order = order ? order : ORDER(a->records->world_size, b->records->world_size);
    return order ? order : ORDER(a->records->start_ns, b->records->start_ns);
}

static struct part *list_parts(struct rs_found *records, size_t count, size_t *part_count)
{
    struct part *parts = rs_allocate(count + 1, sizeof *parts);
    *part_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || records[i].group) {
            rs_text shared = shared_name(records[i].run);
            parts[(*part_count)++] =
                (struct part){&records[i], 0, shared, shared != records[i].run};
        }
        parts[*part_count - 1].count++;
    }
    qsort(parts, *part_count, sizeof *parts, by_shared_and_start);
    return parts;
}

static bool has_rank_of(const struct rs_index *members, size_t group, const struct part *part)
{
    for (size_t i = 0; i < part->count; i++) {
        uint64_t key[] = {group, (uint64_t)part->records[i].rank};
        if (rs_index_find(members, key, sizeof key))
            return true;
    }
    return false;
}

/* Of the runs that the part fits into, the one that began last; or `groups`, for a new one. */
static size_t group_for(const struct part *part, const struct part *founders, size_t groups,
                        const struct rs_index *members)
{
    for (size_t back = 1; part->is_of_one_node && back <= groups && back <= JOIN_CANDIDATES;
         back++) {
        const struct part *founder = &founders[groups - back];
        double delay = (double)part->records->start_ns - (double)founder->records->start_ns;
        if (founder->shared != part->shared || delay > JOIN_NANOSECONDS ||
            founder->records->world_size != part->records->world_size)
            break;
        if (founder->is_of_one_node && !has_rank_of(members, groups - back, part))
            return groups - back;
    }
    return groups;
}

/* Sets each record's `group` to the number of its run, and returns how many runs there are. */
static size_t join_parts(const struct part *parts, size_t count)
{
    struct part *founders = rs_allocate(count + 1, sizeof *founders);
    struct rs_index members = {.value_size = 1};
    size_t groups = 0;
    for (const struct part *part = parts; part < parts + count; part++) {
        size_t group = group_for(part, founders, groups, &members);
        if (group == groups)
            founders[groups++] = *part;
        for (size_t i = 0; i < part->count; i++) {
            part->records[i].group = group;
            uint64_t key[] = {group, (uint64_t)part->records[i].rank};
            if (part->is_of_one_node)
                rs_index_add(&members, key, sizeof key);
        }
    }
    rs_index_free(&members);
    free(founders);
    return groups;
}

static int by_group_and_rank(const void *first, const void *second)
{
    const struct rs_found *a = first, *b = second;
    int order = ORDER(a->group, b->group);
    order = order ? order : ORDER(a->rank, b->rank);
    return order ? order : ORDER(a->is_copy, b->is_copy);
}

static int by_start(const void *first, const void *second)
{
    const struct rs_run *a = first, *b = second;
    int order = ORDER(a->start_ns, b->start_ns);
    return order ? order : ORDER(a->records->group, b->records->group);
}

static void give_names(struct rs_runs *runs)
{
    struct rs_index uses = {.value_size = sizeof(unsigned)};
    for (struct rs_run *run = runs->items; run < runs->items + runs->count; run++) {
        rs_text shared = shared_name(run->records->run);
        shared = shared ? shared : rs_intern("unnamed");
        unsigned use = ++*(unsigned *)rs_index_at(&uses, &shared, sizeof shared);
        run->name = use == 1 ? shared : rs_intern_format("%s+%u", rs_string(shared), use);
    }
    rs_index_free(&uses);
}

struct rs_runs rs_runs_group(struct rs_inventory *inventory)
{
    struct rs_found *records = inventory->items;
    if (!inventory->count)
        return (struct rs_runs){.items = rs_allocate(1, sizeof(struct rs_run))};
    qsort(records, inventory->count, sizeof *records, by_identity_and_start);
    cut_into_parts(records, inventory->count);
    size_t part_count;
    struct part *parts = list_parts(records, inventory->count, &part_count);
    struct rs_runs runs = {.count = join_parts(parts, part_count)};
    free(parts);

    qsort(records, inventory->count, sizeof *records, by_group_and_rank);
    runs.items = rs_allocate(runs.count, sizeof *runs.items);
    for (struct rs_found *record = records; record < records + inventory->count; record++) {
        struct rs_run *run = &runs.items[record->group];
        if (!run->count++)
            run->records = record;
        if (run->count == 1 || record->start_ns < run->start_ns)
            run->start_ns = record->start_ns;
        run->world_size = record->world_size;
        run->ranks += !record->is_copy;
        run->alive |= record->alive;
    }
    qsort(runs.items, runs.count, sizeof *runs.items, by_start);
    give_names(&runs);
    return runs;
}

bool rs_run_is_whole(const struct rs_run *run)
{
    int32_t next = 0;
    for (size_t i = 0; i < run->count; i++)
        next += run->records[i].rank == next && !run->records[i].refused;
    return next == run->world_size;
}

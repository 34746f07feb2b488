/* The tables regions and region_totals. */
#include "base/command/memory.h"
#include "output/stages/stage.h"
#include "output/stages/tables/columns.h"

#include <stdlib.h>
#include <string.h>

enum { REGIONS_SHOWN = 8 };

struct row {
    int32_t rank, thread, line;
    rs_text path, name, file, quality;
    uint64_t count, mpi_count, bytes_sent, bytes_recv;
    double time, self_time, time_min, time_max, mpi_time;
};

struct total {
    rs_text path, name, parent_path, quality;
    unsigned flags;
    struct rs_spread spread;
    uint64_t count, bytes_sent, bytes_recv;
    double self_time, mpi_time;
    /* Set at the end: positions in the array of totals, plus one. */
    uint32_t parent, first_child, next_sibling;
    /* Of the threads that have an "(other)" beside it, those that have this region too. */
    uint64_t beside_other;
    uint64_t with_other; /* threads that have an "(other)" directly within it */
    bool shown;
};

static const struct rs_field fields[] = {
    RS_TEXT_FIELD(struct total, path, KEY),          RS_TEXT_FIELD(struct total, name, FIRST),
    RS_TEXT_FIELD(struct total, parent_path, FIRST), RS_FIELD(struct total, flags, OR),
    RS_SPREAD_FIELD(struct total, spread),           RS_FIELD(struct total, count, SUM),
    RS_FIELD(struct total, bytes_sent, SUM),         RS_FIELD(struct total, bytes_recv, SUM),
    RS_FIELD(struct total, self_time, SUM),          RS_FIELD(struct total, mpi_time, SUM),
    RS_FIELD(struct total, beside_other, SUM),
};

#define NAME_COLUMNS(row) \
    RS_TEXT_COLUMN(row, path, "names from the top, joined by /, with / and % percent-encoded"), \
        RS_TEXT_COLUMN(row, name, "the region's own name")
#define COUNT_COLUMN(row) RS_COLUMN(row, count, "", "entries, recursive ones included")
#define SELF_COLUMN(row) RS_COLUMN(row, self_time, "s", "time less that of the regions inside it")
#define MPI_COLUMN(row) RS_COLUMN(row, mpi_time, "s", "time in MPI calls, nested regions included")

static const struct rs_column region_columns[] = {
    RS_RANK_COLUMN(struct row),
    RS_THREAD_COLUMN(struct row),
    NAME_COLUMNS(struct row),
    RS_TEXT_COLUMN(struct row, file, "for a function, its source file"),
    RS_COLUMN(struct row, line, "", "for a function, its line; -1 if unknown"),
    COUNT_COLUMN(struct row),
    RS_COLUMN(struct row, time, "s", "time inside, nested regions included"),
    SELF_COLUMN(struct row),
    RS_COLUMN(struct row, time_min, "s", "the shortest outermost entry"),
    RS_COLUMN(struct row, time_max, "s", "the longest outermost entry"),
    RS_COLUMN(struct row, mpi_count, "", "MPI calls, nested regions included"),
    MPI_COLUMN(struct row),
    RS_BYTES_COLUMNS(struct row),
    RS_QUALITY_COLUMN(struct row),
};
static const struct rs_column total_columns[] = {
    NAME_COLUMNS(struct total),      COUNT_COLUMN(struct total), RS_SPREAD_COLUMNS(struct total),
    SELF_COLUMN(struct total),       MPI_COLUMN(struct total),   RS_BYTES_COLUMNS(struct total),
    RS_QUALITY_COLUMN(struct total),
};

struct state {
    struct rs_table *table;
    struct rs_totals *totals;
    struct total **in_tree_order;
    uint32_t ordered;
    uint64_t with_other; /* at the top */
};

static void begin(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    state->table = RS_JOB_TABLE(job, "regions", "each thread's tree of regions", region_columns);
    state->totals = RS_JOB_TOTALS(job, struct total, fields, RS_FOR_END);
}

/* Gives each parent, or for the top each thread, a key. */
static int64_t siblings_key(const struct rs_region_stats *region)
{
    return region->parent < 0 ? -1 - (int64_t)region->thread : region->parent;
}

/* A total lacks what a thread summed in an "(other)" in place of the region or of an ancestor. */
static void mark_if_partly_folded(const struct state *state, struct total *total)
{
    const struct total *parent =
        total->parent ? (struct total *)state->totals->items + total->parent - 1 : NULL;
    if (total->beside_other < (parent ? parent->with_other : state->with_other) ||
        (parent && parent->flags & RS_QUALITY_FOLDED))
        total->flags |= RS_QUALITY_FOLDED;
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    (void)job;
    struct state *state = memory;
    const struct rs_region_stats *end = rank->regions + rank->region_count;
    struct rs_index others = {.value_size = 1};
    for (const struct rs_region_stats *region = rank->regions; region < end; region++)
        if (region->entered && region->quality & RS_QUALITY_FOLDED)
            rs_index_add(&others, &(int64_t){siblings_key(region)}, sizeof(int64_t));
    for (const struct rs_region_stats *region = rank->regions; region < end; region++) {
        if (!region->entered)
            continue;
        rs_table_append(state->table, &(struct row){
                                          .rank = region->rank,
                                          .thread = region->thread,
                                          .line = region->line,
                                          .path = region->path,
                                          .name = region->name,
                                          .file = region->file,
                                          .quality = rs_quality_text(region->quality),
                                          .count = region->count,
                                          .mpi_count = region->mpi_count,
                                          .bytes_sent = region->bytes_sent,
                                          .bytes_recv = region->bytes_recv,
                                          .time = region->time,
                                          .self_time = region->self_time,
                                          .time_min = region->time_min,
                                          .time_max = region->time_max,
                                          .mpi_time = region->mpi_time,
                                      });
        struct total total = {
            .path = region->path,
            .name = region->name,
            .parent_path = region->parent < 0 ? 0 : rank->regions[region->parent].path,
            .flags = region->quality,
            .spread = rs_spread_of(rank->rank, region->time),
            .count = region->count,
            .bytes_sent = region->bytes_sent,
            .bytes_recv = region->bytes_recv,
            .self_time = region->self_time,
            .mpi_time = region->mpi_time,
            .beside_other =
                !!rs_index_find(&others, &(int64_t){siblings_key(region)}, sizeof(int64_t)),
        };
        rs_totals_add(state->totals, rank->rank, &total);
    }
    rs_index_free(&others);
}

/* A name that did not fit has become "(other)", whose path does not begin with its parent's. */
static void link_to_parent(struct state *state, struct total *total)
{
    struct total *parent = rs_totals_find(state->totals, &total->parent_path);
    const char *path = rs_string(total->path);
    size_t length = strlen(rs_string(total->parent_path));
    if (parent && (strncmp(path, rs_string(parent->path), length) != 0 || path[length] != '/'))
        parent = NULL;
    total->parent = parent ? (uint32_t)(parent - (struct total *)state->totals->items) + 1 : 0;
    if (total->flags & RS_QUALITY_FOLDED)
        *(parent ? &parent->with_other : &state->with_other) += total->beside_other;
}

static int cheapest_first(const void *left, const void *right)
{
    const struct total *a = *(struct total *const *)left, *b = *(struct total *const *)right;
    if (a->spread.sum != b->spread.sum)
        return a->spread.sum < b->spread.sum ? -1 : 1;
    return (a < b) - (a > b);
}

static void list_subtrees(struct state *state, uint32_t first)
{
    struct total *totals = state->totals->items;
    for (uint32_t at = first; at; at = totals[at - 1].next_sibling) {
        state->in_tree_order[state->ordered++] = &totals[at - 1];
        list_subtrees(state, totals[at - 1].first_child);
    }
}

/* Depth first, the costliest child first. */
static void order_totals(struct state *state)
{
    struct total *totals = state->totals->items;
    uint32_t count = state->totals->count, first_root = 0;
    struct total **order = state->in_tree_order = rs_allocate(count, sizeof *order);
    for (uint32_t i = 0; i < count; i++) {
        link_to_parent(state, &totals[i]);
        order[i] = &totals[i];
    }
    qsort(order, count, sizeof *order, cheapest_first);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *first =
            order[i]->parent ? &totals[order[i]->parent - 1].first_child : &first_root;
        order[i]->next_sibling = *first;
        *first = (uint32_t)(order[i] - totals) + 1;
    }
    list_subtrees(state, first_root);
}

static void end(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    struct rs_table *table = RS_JOB_TABLE(job, "region_totals",
                                          "each region over the job, in tree order", total_columns);
    order_totals(state);
    for (uint32_t i = 0; i < state->ordered; i++) {
        mark_if_partly_folded(state, state->in_tree_order[i]);
        state->in_tree_order[i]->quality = rs_quality_text(state->in_tree_order[i]->flags);
        rs_table_append(table, state->in_tree_order[i]);
    }
}

/* Those with the most time of their own: a long chain of mere callers would tell nothing. */
static size_t pick(struct state *state, size_t room)
{
    for (uint32_t i = 0; i < state->ordered; i++)
        state->in_tree_order[i]->shown = false;
    size_t shown = 0;
    for (; shown < room && shown < state->ordered; shown++) {
        struct total *best = NULL;
        for (uint32_t i = 0; i < state->ordered; i++) {
            struct total *total = state->in_tree_order[i];
            if (!total->shown && (!best || total->self_time > best->self_time))
                best = total;
        }
        if (best)
            best->shown = true;
    }
    return shown;
}

/* Indented below its nearest ancestor that is shown, with the part of the path between them. */
static char *label(const struct total *totals, const struct total *total)
{
    const struct total *nearest = NULL;
    int depth = 0;
    for (uint32_t at = total->parent; at; at = totals[at - 1].parent) {
        if (totals[at - 1].shown && depth++ == 0)
            nearest = &totals[at - 1];
    }
    const char *path = rs_string(total->path), *last_slash = strrchr(path, '/');
    const char *between = nearest ? path + strlen(rs_string(nearest->path)) + 1 : path;
    int length = last_slash && last_slash > between ? (int)(last_slash - between) + 1 : 0;
    if (length > RS_SUMMARY_WIDTH / 5)
        return rs_format("%*s.../%s", 2 * depth, "", rs_string(total->name));
    return rs_format("%*s%.*s%s", 2 * depth, "", length, between, rs_string(total->name));
}

static void print_total(struct rs_grid *grid, const struct rs_job *job, const struct total *total,
                        const char *name)
{
    unsigned flags = total->flags, doubts = RS_DOUBTFUL_COUNT | RS_QUALITY_LAUNCH;
    double time = total->spread.sum, ranks = (double)job->rank_count;
    struct rs_figure in_mpi =
        rs_marked(rs_show_percent(total->mpi_time / time), flags, RS_QUALITY_TIME_SAMPLED);
    rs_grid_row(grid,
                (const char *[]){
                    name,
                    rs_marked(rs_show_percent(time / job->summed_wall_time), flags, doubts).text,
                    rs_marked(rs_show_seconds(time / ranks), flags, doubts).text,
                    rs_marked(rs_show_seconds(total->spread.max), flags, doubts).text,
                    rs_show_rank(total->spread.max_rank).text,
                    rs_marked(rs_show_seconds(total->self_time / ranks), flags, doubts).text,
                    total->mpi_time > 0 ? in_mpi.text : "-",
                    rs_marked(rs_show_count((double)total->count), flags, RS_DOUBTFUL_COUNT).text,
                });
}

static void summary(void *memory, const struct rs_job *job, FILE *out)
{
    struct state *state = memory;
    size_t shown = pick(state, rs_job_rows(job, REGIONS_SHOWN));
    struct rs_title title = rs_title("Regions", shown, state->ordered);
    struct rs_grid *grid =
        rs_grid_begin("lrrrrrrr", (const char *[]){title.text, "% wall", "mean/rank", "max",
                                                   "on rank", "self", "in MPI", "entries"});
    for (uint32_t i = 0; i < state->ordered; i++) {
        if (!state->in_tree_order[i]->shown)
            continue;
        char *name = label(state->totals->items, state->in_tree_order[i]);
        print_total(grid, job, state->in_tree_order[i], name);
        free(name);
    }
    rs_grid_print(grid, out);
}

static void release(void *memory)
{
    free(((struct state *)memory)->in_tree_order);
}

const struct rs_stage rs_regions_stage = {
    sizeof(struct state), .begin = begin,      .rank = add_rank,  .end = end,
    .summary = summary,   .summary_place = 50, .release = release};

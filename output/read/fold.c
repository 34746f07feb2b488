#include "output/read/fold.h"

#include "base/command/index.h"
#include "base/command/memory.h"
#include "output/read/labels.h"
#include "output/symbols/symbols.h"

#include <stdlib.h>
#include <string.h>

/* A rank's limits are for each megabyte of RANKSCOPE_MEMORY, and no lower than by default. */
enum { PATHS_A_MEGABYTE = 2048, BYTES_A_MEGABYTE = 128 << 10 };
enum { LEAST_MEGABYTES = 32, MOST_MEGABYTES = 2048 };
enum { JOB_FACTOR = 2 };
/* What a rank may add to the job's paths when those are at their limit. */
enum { LAST_PATHS = 16, LAST_BYTES = 2048 };

/* A path, in whichever threads have it. */
struct node {
    uint32_t parent; /* its number; the root's is 0 */
    rs_text path;    /* 0 unless an earlier rank had it */
    size_t length;
    uint64_t ticks; /* no fewer than any child's */
    bool kept;
};

static struct rs_paths rank_limit(const struct rs_view *view)
{
    const char *setting = rs_view_fact(view, "RANKSCOPE_MEMORY");
    size_t megabytes = setting ? strtoul(setting, NULL, 10) : 0;
    if (megabytes < LEAST_MEGABYTES || megabytes > MOST_MEGABYTES)
        megabytes = LEAST_MEGABYTES;
    return (struct rs_paths){megabytes * PATHS_A_MEGABYTE, megabytes * BYTES_A_MEGABYTE};
}

static size_t left(size_t limit, size_t used, size_t least)
{
    return used + least < limit ? limit - used : least;
}

static struct rs_paths job_room(struct rs_paths rank)
{
    struct rs_paths made = rs_paths_made();
    return (struct rs_paths){left(JOB_FACTOR * rank.count, made.count, LAST_PATHS),
                             left(JOB_FACTOR * rank.bytes, made.bytes, LAST_BYTES)};
}

/* It interns no name of the program's choosing, since those of folded regions must not be kept. */
static uint32_t add_node(struct rs_index *index, uint32_t parent, const struct rs_name_block *name,
                         const uint32_t *modules)
{
    const uint32_t key[] = {parent, name->block.id};
    uint32_t number = rs_index_add(index, key, sizeof key);
    struct node *nodes = index->values, *node = &nodes[number];
    if (node->length)
        return number;
    const char *text =
        name->text[0] ? name->text : rs_string(rs_symbols_name(name, modules).function);
    node->parent = parent;
    node->length = nodes[parent].length + 1 + strlen(text);
    if (!parent || nodes[parent].path)
        node->path = rs_find_path(nodes[parent].path, rs_text_find(text));
    return number;
}

/* Parents come before their children. */
static int costliest_first(const void *left, const void *right)
{
    const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
    if (a->ticks != b->ticks)
        return a->ticks > b->ticks ? -1 : 1;
    return (a > b) - (a < b);
}

static bool fits(struct rs_paths room, const struct node *node)
{
    return room.count && node->length <= room.bytes;
}

static void take(struct rs_paths *room, const struct node *node)
{
    room->count--;
    room->bytes -= node->length;
}

static void keep_costliest(struct node *nodes, uint32_t count, struct rs_paths rank_room)
{
    struct node **order = rs_allocate(count, sizeof *order);
    for (uint32_t i = count; i-- > 0;) {
        order[i] = &nodes[i];
        if (nodes[nodes[i].parent].ticks < nodes[i].ticks)
            nodes[nodes[i].parent].ticks = nodes[i].ticks;
    }
    qsort(order, count, sizeof *order, costliest_first);
    struct rs_paths new_room = job_room(rank_room);
    nodes[0].kept = true;
    for (uint32_t i = 1; i < count; i++) {
        struct node *node = order[i];
        node->kept = nodes[node->parent].kept && fits(rank_room, node) &&
                     (node->path || fits(new_room, node));
        if (node->kept)
            take(&rank_room, node);
        if (node->kept && !node->path)
            take(&new_room, node);
    }
    free(order);
}

uint8_t *rs_fold_regions(const struct rs_view *view, const uint32_t *modules, uint64_t end_tick)
{
    struct rs_index index = {.value_size = sizeof(struct node)};
    rs_index_add(&index, "root", strlen("root"));
    uint32_t *numbers = rs_allocate(view->block_count + (size_t)1, sizeof *numbers);
    RS_VIEW_EACH (view, RS_BLOCK_REGION, struct rs_region_row, row) {
        const struct rs_name_block *name = rs_view_block(view, row->name, RS_BLOCK_NAME, 0);
        uint32_t number = add_node(&index, numbers[row->parent], name, modules);
        numbers[row->block.id] = number;
        uint64_t open = row->started && row->started < end_tick ? end_tick - row->started : 0;
        ((struct node *)index.values)[number].ticks += row->ticks + open;
    }

    struct node *nodes = index.values;
    keep_costliest(nodes, index.count, rank_limit(view));
    uint8_t *folds = rs_allocate(view->block_count + (size_t)1, sizeof *folds);
    RS_VIEW_EACH (view, RS_BLOCK_REGION, struct rs_region_row, row) {
        const struct node *node = &nodes[numbers[row->block.id]];
        if (!node->kept)
            folds[row->block.id] = nodes[node->parent].kept ? RS_FOLDED : RS_FOLDED_WITHIN;
    }
    free(numbers);
    rs_index_free(&index);
    return folds;
}

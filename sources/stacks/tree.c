#include "sources/stacks/tree.h"

#include "core/map.h"
#include "sources/stacks/index.h"

#include <string.h>

enum { BLOCK_BYTES = 4096, MOST_BLOCKS = RS_TREE_BYTES / BLOCK_BYTES };

/* Items in a growing series of blocks, numbered from 1. Each begins with a key of two words. */
struct table {
    uint16_t kind;
    uint32_t item_size, limit, count;
    struct rs_block *blocks[MOST_BLOCKS];
    struct rs_stack_index index;
};

static struct table frames = {
    .kind = RS_BLOCK_FRAMES, .item_size = sizeof(struct rs_frame), .limit = RS_MOST_FRAMES};
static struct table counts = {.kind = RS_BLOCK_STACK_COUNTS,
                              .item_size = sizeof(struct rs_stack_count),
                              .limit = RS_MOST_STACK_COUNTS};

_Static_assert(sizeof(struct rs_frame) == 16 && offsetof(struct rs_stack_count, samples) == 16,
               "a key is two words");

/* What a stack keeps, and up to how many 32nds of the tables it may fill for that. */
enum detail { LINE, CALLERS, FUNCTION, PLACE, THREAD, DETAILS };
static const unsigned FILLS[DETAILS] = {12, 25, 29, 31, 32};

static uint32_t items_in_block(const struct table *table)
{
    return (BLOCK_BYTES - sizeof(struct rs_block)) / table->item_size;
}

static void *item_of(const struct table *table, uint32_t number)
{
    uint32_t each = items_in_block(table);
    return (char *)(table->blocks[(number - 1) / each] + 1) +
           (size_t)((number - 1) % each) * table->item_size;
}

static bool has_room(const struct table *table, enum detail detail, unsigned more)
{
    return table->count + more <= table->limit / 32 * FILLS[detail];
}

/* The number of the item with this key, which is added if it may be; or 0. */
static uint32_t find(struct table *table, const void *item, bool may_add, enum rs_room room)
{
    uint64_t key[2];
    memcpy(key, item, sizeof key);
    uint64_t hash = rs_mix(key[0] + rs_mix(key[1]));
    for (uint32_t probes = 0, number; (number = rs_index_next(&table->index, hash, &probes));)
        if (memcmp(item_of(table, number), key, sizeof key) == 0)
            return number;
    if (!may_add)
        return 0;
    struct rs_block **block = &table->blocks[table->count / items_in_block(table)];
    const struct rs_block head = {.kind = table->kind};
    if (!*block)
        *block = rs_record_append(&head, sizeof head, BLOCK_BYTES, room);
    if (!*block || !rs_index_add(&table->index, hash, table->count + 1))
        return 0;
    memcpy(item_of(table, ++table->count), key, sizeof key);
    __atomic_store_n(&(*block)->filled, (*block)->filled + table->item_size, __ATOMIC_RELEASE);
    return table->count;
}

static struct rs_frame frame_at(const struct rs_unwound_stack *stack, unsigned depth,
                                enum detail detail)
{
    const struct rs_stack_frame *source = &stack->frames[depth];
    struct rs_frame frame = source->frame;
    if (detail > LINE && frame.kind == RS_FRAME_INSTRUCTION && source->function) {
        frame.address -= source->address - source->function;
        frame.kind = RS_FRAME_FUNCTION;
    }
    return frame;
}

static struct rs_stack_count *count_for(const struct rs_unwound_stack *stack,
                                        struct rs_stack_count key, enum detail detail,
                                        enum rs_room room)
{
    unsigned depth = detail <= CALLERS ? stack->depth : detail == FUNCTION && stack->depth;
    bool may_add = has_room(&counts, detail, 1);
    key.frame = 0;
    key.flags = detail <= CALLERS ? stack->flags : RS_STACK_CUT | RS_STACK_FOLDED;
    if (detail == THREAD)
        key.region = key.call = 0;
    while (depth--) {
        struct rs_frame frame = frame_at(stack, depth, detail);
        frame.caller = key.frame;
        key.frame = find(&frames, &frame, may_add && has_room(&frames, detail, depth + 1), room);
        if (!key.frame)
            return NULL;
    }
    uint32_t number = find(&counts, &key, may_add, room);
    return number ? item_of(&counts, number) : NULL;
}

bool rs_tree_add(const struct rs_unwound_stack *stack, struct rs_stack_count sample,
                 enum rs_room room)
{
    for (enum detail detail = LINE; detail < DETAILS; detail++) {
        struct rs_stack_count *count = count_for(stack, sample, detail, room);
        if (count) {
            count->samples += sample.samples;
            count->nanoseconds += sample.nanoseconds;
            return true;
        }
    }
    return false;
}

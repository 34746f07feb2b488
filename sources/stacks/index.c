#include "sources/stacks/index.h"

#include "core/arena.h"

enum { FIRST_SIZE = 256 };

uint32_t rs_index_next(const struct rs_stack_index *index, uint64_t hash, uint32_t *probes)
{
    while (index->size) {
        struct rs_index_entry entry = index->entries[(hash + (*probes)++) & (index->size - 1)];
        if (!entry.number || entry.hash == (uint32_t)hash)
            return entry.number;
    }
    return 0;
}

static void place(struct rs_stack_index *index, struct rs_index_entry entry)
{
    uint32_t at = entry.hash;
    while (index->entries[at & (index->size - 1)].number)
        at++;
    index->entries[at & (index->size - 1)] = entry;
    index->count++;
}

bool rs_index_add(struct rs_stack_index *index, uint64_t hash, uint32_t number)
{
    if (index->count >= index->size / 4 * 3) {
        struct rs_stack_index larger = {.size = index->size ? index->size * 2 : FIRST_SIZE};
        larger.entries = rs_arena_allocate(larger.size * sizeof *larger.entries);
        if (!larger.entries)
            return false;
        for (uint32_t at = 0; at < index->size; at++)
            if (index->entries[at].number)
                place(&larger, index->entries[at]);
        rs_arena_release(index->entries, index->size * sizeof *index->entries);
        *index = larger;
    }
    place(index, (struct rs_index_entry){(uint32_t)hash, number});
    return true;
}

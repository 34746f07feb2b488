#include "pmpi/handle_table.h"

#include "core/arena.h"
#include "core/slow.h"

enum { FIRST_CAPACITY = 256, SPARSENESS = 3 };

struct rs_handle_entries rs_no_handles = {.at = {{0}}};

static void insert(struct rs_handle_entries *entries, rs_word handle, void *slot)
{
    struct rs_handle_entry *entry = rs_handle_entry(entries, handle, &(void *){NULL});
    entry->handle = handle;
    entry->slot = slot;
}

/* The old entries stay, for threads that are still reading them. */
static bool grow(struct rs_handle_table *table)
{
    const struct rs_handle_entries *old = table->entries;
    uint64_t capacity = old->mask ? 2 * (old->mask + 1) : FIRST_CAPACITY;
    struct rs_handle_entries *entries = rs_arena_allocate(sizeof *old + capacity * sizeof *old->at);
    if (!entries)
        return false;
    entries->mask = capacity - 1;
    for (uint64_t index = 0; index <= old->mask; index++)
        if (old->at[index].slot)
            insert(entries, old->at[index].handle, old->at[index].slot);
    table->entries = entries;
    return true;
}

void *rs_handle_add(struct rs_handle_table *table, rs_word handle)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    RS_SLOW_PATH(&lock);
    rs_word *slot = rs_handle_find(table, handle);
    if (!slot && (table->count * SPARSENESS < table->entries->mask || grow(table)) &&
        (slot = rs_arena_allocate(table->slot_size))) {
        *slot = handle;
        insert(table->entries, handle, slot);
        table->count++;
    }
    return slot;
}

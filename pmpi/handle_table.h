/* A slot for each handle of one kind, shared by all threads. A handle keeps its slot for ever, and
 * whoever is given the handle overwrites it. So lookups need no lock, and memory follows the
 * handles that MPI has had in use at once. */
#ifndef RS_PMPI_HANDLE_TABLE_H
#define RS_PMPI_HANDLE_TABLE_H

#include "core/map.h"
#include "pmpi/library.h"

#include <stdatomic.h>

struct rs_handle_entries {
    uint64_t mask;
    struct rs_handle_entry {
        rs_word handle;
        void *_Atomic slot;
    } at[];
};

struct rs_handle_table {
    struct rs_handle_entries *_Atomic entries; /* begins as &rs_no_handles */
    size_t slot_size;
    uint64_t count;
};
extern struct rs_handle_entries rs_no_handles;

/* The handle's entry, or the free one where it belongs. Handles that MPI made one after another
 * fall side by side, in runs of 16, so that many live ones cost few cache misses. */
RS_INLINE struct rs_handle_entry *rs_handle_entry(struct rs_handle_entries *entries, rs_word handle,
                                                  void **slot)
{
    enum { RUN = 16 };
#ifdef OPEN_MPI
    rs_word number = handle >> 9; /* the address of an object that is mostly larger than this */
#else
    rs_word number = handle;
#endif
    for (uint64_t index = (number / RUN * RS_GOLDEN >> 40) + number;; index += RUN + 1) {
        struct rs_handle_entry *entry = &entries->at[index & entries->mask];
        *slot = atomic_load_explicit(&entry->slot, memory_order_acquire);
        if (!*slot || RS_LIKELY(entry->handle == handle))
            return entry;
    }
}

/* NULL for a handle that has no slot. */
RS_INLINE void *rs_handle_find(const struct rs_handle_table *table, rs_word handle)
{
    void *slot;
    rs_handle_entry(atomic_load_explicit(&table->entries, memory_order_acquire), handle, &slot);
    return slot;
}

/* The same, but makes the slot: zeros, after the handle as its first word. NULL without memory. */
void *rs_handle_add(struct rs_handle_table *table, rs_word handle);

#endif

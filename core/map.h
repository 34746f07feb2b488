/* A hash map from two words to a pointer, for one thread. It starts as RS_EMPTY_MAP, not as zeros.
 */
#ifndef RS_CORE_MAP_H
#define RS_CORE_MAP_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RS_GOLDEN UINT64_C(0x9e3779b97f4a7c15)

struct rs_map_entry {
    uint64_t first, second;
    void *value; /* NULL in a free entry */
};

struct rs_map {
    struct rs_map_entry *entries;
    uint32_t mask;
    uint32_t count;
};

extern struct rs_map_entry rs_map_no_entries[1] RS_SHARED(map_no_entries);
#define RS_EMPTY_MAP \
    { \
        .entries = rs_map_no_entries \
    }

/* The same for a map that is zeroed. */
void rs_map_init(struct rs_map *map) RS_SHARED(map_init);

/* Empties the map. The values are the caller's. */
void rs_map_clear(struct rs_map *map) RS_SHARED(map_clear);

/* Adds or replaces a value, which must not be NULL. False if memory ran out. */
bool rs_map_put(struct rs_map *map, uint64_t first, uint64_t second, void *value)
    RS_SHARED(map_put);

RS_INLINE struct rs_map_entry *rs_map_entry(const struct rs_map *map, uint64_t first,
                                            uint64_t second)
{
    uint32_t index = (uint32_t)((first * RS_GOLDEN + second * UINT64_C(0xc2b2ae3d27d4eb4f)) >> 40);
    /* In this order, they fit even if a signal handler makes the map grow between them. */
    uint32_t mask = map->mask;
    __atomic_signal_fence(__ATOMIC_ACQUIRE);
    struct rs_map_entry *entries = map->entries;
    for (;; index++) {
        struct rs_map_entry *entry = &entries[index & mask];
        if (RS_LIKELY(entry->first == first && entry->second == second) || !entry->value)
            return entry;
    }
}

/* NULL if absent. */
RS_INLINE void *rs_map_get(const struct rs_map *map, uint64_t first, uint64_t second)
{
    return rs_map_entry(map, first, second)->value;
}

/* A one-to-one scramble, cheap enough for the hot path. */
RS_INLINE uint64_t rs_mix(uint64_t value)
{
    value = (value ^ value >> 32) * UINT64_C(0xd6e8feb86659fd93);
    value = (value ^ value >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return value ^ value >> 32;
}

/* Folds a value into a hash, so that every bit of each affects every bit of the result. */
uint64_t rs_hash(uint64_t hash, uint64_t value) RS_SHARED(hash);
uint64_t rs_hash_text(uint64_t hash, const char *text, size_t length) RS_SHARED(hash_text);

#endif

#include "core/map.h"

#include "core/arena.h"
#include "core/slow.h"

#include <string.h>

enum { FIRST_CAPACITY = 32, SPARSE_BELOW = 4096 };

struct rs_map_entry rs_map_no_entries[1];

void rs_map_init(struct rs_map *map)
{
    *map = (struct rs_map)RS_EMPTY_MAP;
}

void rs_map_clear(struct rs_map *map)
{
    RS_SLOW_PATH(NULL);
    if (map->entries != rs_map_no_entries)
        rs_arena_release(map->entries, (map->mask + 1) * sizeof *map->entries);
    rs_map_init(map);
}

static bool grow(struct rs_map *map)
{
    uint32_t capacity = map->mask ? 2 * (map->mask + 1) : FIRST_CAPACITY;
    struct rs_map grown = {rs_arena_allocate(capacity * sizeof *grown.entries), capacity - 1,
                           map->count};
    if (!grown.entries)
        return false;
    for (const struct rs_map_entry *old = map->entries; old <= map->entries + map->mask; old++)
        if (old->value)
            *rs_map_entry(&grown, old->first, old->second) = *old;
    /* The old entries are kept: this may be a signal handler that interrupted a search of them. */
    *map = grown;
    return true;
}

bool rs_map_put(struct rs_map *map, uint64_t first, uint64_t second, void *value)
{
    RS_SLOW_PATH(NULL);
    struct rs_map_entry *entry = rs_map_entry(map, first, second);
    if (!entry->value) {
        /* A small map is kept emptier: a collision costs more than its memory does. */
        uint32_t limit = map->mask / (map->mask < SPARSE_BELOW ? 4 : 2);
        if (map->count >= limit && !grow(map))
            return false;
        entry = rs_map_entry(map, first, second);
        map->count++;
    }
    *entry = (struct rs_map_entry){first, second, value};
    return true;
}

uint64_t rs_hash(uint64_t hash, uint64_t value)
{
    return rs_mix(rs_mix(hash + RS_GOLDEN) ^ value);
}

uint64_t rs_hash_text(uint64_t hash, const char *text, size_t length)
{
    for (size_t done = 0; done < length; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, text + done, length - done < sizeof word ? length - done : sizeof word);
        hash = rs_mix(hash ^ word) + RS_GOLDEN;
    }
    return rs_hash(hash, length);
}

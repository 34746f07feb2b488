#include "papi/places.h"

#include "core/map.h"
#include "core/module.h"
#include "core/record.h"
#include "papi/plan.h"
#include "papi/rows.h"

#include <stdatomic.h>
#include <string.h>

/* Functions are aligned to a grain, and a sample's address is no more exact than that. */
enum { GRAIN = 16, IN_BLOCK = 64, MOST_PLACES = 8192 };
#define BLOCK_BYTES (sizeof(struct rs_places_block) + IN_BLOCK * sizeof(struct rs_counted_place))
_Static_assert(MOST_PLACES / IN_BLOCK * BLOCK_BYTES <= RS_PLACES_BYTES, "all have room");

static struct rs_places_block *blocks[MOST_PLACES / IN_BLOCK];
static _Atomic uint32_t count;
static struct rs_map by_address = RS_EMPTY_MAP;

static struct rs_counted_place *place_at(uint32_t number)
{
    return &blocks[number / IN_BLOCK]->places[number % IN_BLOCK];
}

static struct rs_counted_place *new_place(uintptr_t address)
{
    if (count == MOST_PLACES)
        return NULL;
    struct rs_places_block **block = &blocks[count / IN_BLOCK];
    struct rs_places_block head = {.block.kind = RS_BLOCK_COUNTED_PLACES};
    memcpy(head.counters, rs_plan.role_counters, sizeof head.counters);
    if (!*block)
        *block = rs_record_append(&head, sizeof head, BLOCK_BYTES, rs_counters_source.room);
    if (!*block || !rs_map_put(&by_address, address / GRAIN, 0, place_at(count)))
        return NULL;
    struct rs_counted_place *place = place_at(count);
    place->address = address;
    __atomic_store_n(&(*block)->block.filled, (*block)->block.filled + (uint32_t)sizeof *place,
                     __ATOMIC_RELEASE);
    count++;
    return place;
}

void rs_places_add(uintptr_t address, const int64_t counts[RS_ROLES])
{
    if (!count && !new_place(0)) /* for all that have no room */
        return;
    struct rs_counted_place *place = rs_map_get(&by_address, address / GRAIN, 0);
    if (!place || !__atomic_load_n(&place->address, __ATOMIC_RELAXED))
        place = new_place(address);
    place = place ? place : place_at(0);
    for (int role = 0; role < RS_ROLES; role++)
        place->counts[role] += counts[role];
}

void rs_places_locate(void)
{
    static _Atomic uint32_t located = 1;
    for (uint32_t number = located; number < count; number = located) {
        if (!atomic_compare_exchange_strong(&located, &number, number + 1))
            continue;
        struct rs_counted_place *place = place_at(number);
        place->code =
            rs_module_locate((const void *)__atomic_load_n(&place->address, __ATOMIC_RELAXED));
    }
}

void rs_places_retire(uintptr_t start, uintptr_t end)
{
    for (uint32_t number = 1; number < count; number++) {
        uint64_t *address = &place_at(number)->address;
        if (__atomic_load_n(address, __ATOMIC_RELAXED) - start < end - start)
            __atomic_store_n(address, 0, __ATOMIC_RELAXED);
    }
}

#include "sources/stacks/rows.h"

#include "core/map.h"

#include <string.h>

enum { ROWS = 512, HINT_BITS = 11, HINT_GRAIN = 16 };

/* Most rows cover the whole body of a function, so one serves many addresses. A hint usually tells
 * which, and searching all ranges still costs far less than reading the tables. */
static struct rs_address_range ranges[ROWS];
static struct rs_unwind_row rows[ROWS];
static bool was_used[ROWS];
static uint16_t hints[1 << HINT_BITS];
static unsigned count, hand, era;

static unsigned free_place(void)
{
    if (count < ROWS)
        return count++;
    while (was_used[hand = (hand + 1) % ROWS])
        was_used[hand] = false;
    return hand;
}

static unsigned find_or_read(const struct rs_object *object, uintptr_t address)
{
    for (unsigned place = 0; place < count; place++)
        if (rs_range_has(ranges[place], address))
            return place;
    unsigned place = free_place();
    rs_eh_frame_find(object->table, address, &rows[place]);
    struct rs_address_range code = rows[place].code;
    ranges[place].start = code.start > object->code.start ? code.start : object->code.start;
    ranges[place].end = code.end < object->code.end ? code.end : object->code.end;
    return place;
}

const struct rs_unwind_row *rs_row_at(uintptr_t address, bool should_be_code)
{
    static const struct rs_unwind_row none;
    const struct rs_object *object = rs_object_at(address, should_be_code);
    if (!object || !object->table)
        return object ? &none : NULL;
    if (era != rs_objects_era) {
        era = rs_objects_era;
        count = 0;
    }
    uint16_t *hint = &hints[address / HINT_GRAIN * RS_GOLDEN >> (64 - HINT_BITS)];
    if (*hint >= count || !rs_range_has(ranges[*hint], address))
        *hint = (uint16_t)find_or_read(object, address);
    was_used[*hint] = true;
    return &rows[*hint];
}

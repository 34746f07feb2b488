#include "papi/rows.h"

#include "core/record.h"

#include <string.h>

static size_t row_size(size_t width)
{
    return sizeof(struct rs_counts_row) + width * sizeof(struct rs_count_pair);
}

struct rs_counts_row *rs_counts_widen(struct rs_counts_row *row, const struct rs_thread *thread,
                                      uint32_t region, size_t width)
{
    if (row && row->width == width)
        return row;
    union {
        struct rs_counts_row row;
        char widest[sizeof(struct rs_counts_row) + RS_MAX_COUNTERS * sizeof(struct rs_count_pair)];
    } wider;
    memset(&wider, 0, row_size(width));
    if (row)
        memcpy(&wider, row, row_size(row->width));
    wider.row.block = (struct rs_block){.kind = RS_BLOCK_COUNTS, .thread = thread->number};
    wider.row.region = region;
    wider.row.width = (uint16_t)width;
    return rs_record_append(&wider, row_size(width), row_size(width),
                            region ? RS_ROOM_ORDINARY : RS_ROOM_RESERVE);
}

struct rs_counts_row *rs_region_counts_add(struct rs_thread *thread, struct rs_region *region,
                                           size_t width)
{
    static struct rs_counts_row no_room;
    struct rs_counts_row *before = region->state[rs_counters_source.region_slot];
    if (before == &no_room)
        return NULL;
    struct rs_counts_row *row = rs_counts_widen(before, thread, region->id, width);
    if (row && !before)
        row->ticks = region->row->ticks; /* entries that ended before anything was counted */
    if (!row && before)
        before->ticks = UINT64_MAX / 2; /* it stops here, which makes its counts partial */
    __atomic_store_n(&region->state[rs_counters_source.region_slot], row ? row : &no_room,
                     __ATOMIC_RELEASE);
    return row;
}

/* The rows of counts in the record. The caller holds the lock of the thread's meter. */
#ifndef RS_PAPI_ROWS_H
#define RS_PAPI_ROWS_H

#include "base/formats/counters.h"
#include "core/region.h"

extern struct rs_source rs_counters_source RS_LOCAL;

/* `row` if it has `width` counters; else a wider copy, a new row for NULL, or NULL without room. */
struct rs_counts_row *rs_counts_widen(struct rs_counts_row *row, const struct rs_thread *thread,
                                      uint32_t region, size_t width);

struct rs_counts_row *rs_region_counts_add(struct rs_thread *thread, struct rs_region *region,
                                           size_t width);

/* The region's row, with `width` counters; NULL if the record is full. */
RS_INLINE struct rs_counts_row *rs_region_counts(struct rs_thread *thread, struct rs_region *region,
                                                 size_t width)
{
    struct rs_counts_row *row = region->state[rs_counters_source.region_slot];
    return RS_LIKELY(row && row->width == width) ? row
                                                 : rs_region_counts_add(thread, region, width);
}

RS_INLINE void rs_counts_mark(struct rs_counts_row *row, const struct rs_counts_row *totals)
{
    for (size_t i = 0; i < totals->width; i++)
        row->counts[i].at_entry = totals->counts[i].total;
    row->ticks_at_entry = totals->ticks;
}

RS_INLINE void rs_counts_enter(struct rs_counts_row *row, const struct rs_counts_row *totals)
{
    rs_counts_mark(row, totals);
    row->flags |= RS_COUNTS_OPEN;
}

RS_INLINE void rs_counts_leave(struct rs_counts_row *row, const struct rs_counts_row *totals)
{
    row->flags &= ~RS_COUNTS_OPEN;
    for (size_t i = 0; i < totals->width; i++)
        rs_count_add(&row->counts[i].total,
                     rs_count_since(totals->counts[i].total, row->counts[i].at_entry));
    row->ticks += totals->ticks - row->ticks_at_entry;
}

#endif

/* Rows that are combined by key: over a node's ranks, and then over the nodes. The result does not
 * depend on how ranks are grouped, but for the rounding of sums.
 *
 *     struct total { rs_text name; uint64_t count; struct rs_spread spread; };
 *     static const struct rs_field fields[] = {
 *         RS_TEXT_FIELD(struct total, name, KEY),
 *         RS_FIELD(struct total, count, SUM),
 *         RS_SPREAD_FIELD(struct total, spread),
 *     };
 *     totals = RS_JOB_TOTALS(job, struct total, fields, RS_FOR_END);                  in `begin`
 *     rs_totals_add(totals, r, &(struct total){name, 1, rs_spread_of(r, seconds)});   in `rank`
 *     RS_EACH (totals, struct total, total) ...                                       in `end`
 *
 * The root gets every row, in the order in which one pass over all ranks would have met them. With
 * RS_FOR_SHARED or RS_FOR_ANSWERED, each node also gets the job's row for every key that it added.
 * Totals with no key are one row, which `items` always points to. */
#ifndef RS_OUTPUT_REDUCE_TOTALS_H
#define RS_OUTPUT_REDUCE_TOTALS_H

#include "base/command/index.h"
#include "output/reduce/field.h"

/* When a key was first met: by which rank, and after how many of its node's other rows. */
struct rs_arrival {
    int32_t rank;
    uint32_t order;
};

struct rs_totals {
    void *items; /* it moves when a key is added */
    uint32_t count;
    uint32_t limit; /* if set, further keys are refused, and other nodes' are not combined */

    size_t size, key_size;
    const struct rs_field *fields;
    size_t field_count;
    struct rs_index index; /* of struct rs_arrival */
    size_t capacity;
    uint32_t rows_added;
};

#define RS_REFUSED UINT32_MAX

/* Combines `row` with the one of its key, whose number it returns; or RS_REFUSED. */
uint32_t rs_totals_add(struct rs_totals *totals, int32_t rank, const void *row);

/* `key` is a row, or just its start. NULL if there is none. */
void *rs_totals_find(const struct rs_totals *totals, const void *key);

/* Equal rows keep their order. */
void rs_totals_sort(struct rs_totals *totals, int (*compare)(const void *, const void *));

void rs_totals_clear(struct rs_totals *totals);

/* The rest is for the merge. The fields must outlive the totals. */
struct rs_totals *rs_totals_new(size_t size, const struct rs_field *fields, size_t field_count);
uint32_t rs_totals_merge(struct rs_totals *totals, struct rs_arrival arrival, const void *row);
void rs_totals_close_spreads(struct rs_totals *totals);
void rs_totals_sort_by_arrival(struct rs_totals *totals);
void rs_totals_free(struct rs_totals *totals);

#endif

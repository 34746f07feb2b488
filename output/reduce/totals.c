#include "output/reduce/totals.h"

#include "base/command/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static char *row_at(const struct rs_totals *totals, uint32_t number)
{
    return (char *)totals->items + number * totals->size;
}

struct rs_totals *rs_totals_new(size_t size, const struct rs_field *fields, size_t field_count)
{
    struct rs_totals *totals = rs_allocate(1, sizeof *totals);
    *totals = (struct rs_totals){.size = size,
                                 .fields = fields,
                                 .field_count = field_count,
                                 .index.value_size = sizeof(struct rs_arrival)};
    totals->items = rs_reserve(NULL, &totals->capacity, 1, size);
    for (size_t i = 0; i < field_count && fields[i].how == RS_KEY; i++)
        totals->key_size = fields[i].offset + rs_column_width(fields[i].type);
    return totals;
}

static double real_at(const char *row, const struct rs_field *field)
{
    const void *at = row + field->offset;
    return field->type == RS_FLOAT ? *(const float *)at : *(const double *)at;
}

/* Negative if `a` wins in the direction given by `sign`, which is 1 for the least. */
static int contest(const char *a, const char *b, const struct rs_field *field, int sign)
{
    if (field->type == RS_FLOAT || field->type == RS_DOUBLE) {
        double x = real_at(a, field), y = real_at(b, field);
        return isnan(x) || isnan(y) ? !isnan(y) - !isnan(x) : sign * ORDER(x, y);
    }
    int64_t x = rs_integer_at(a + field->offset, field->type);
    int64_t y = rs_integer_at(b + field->offset, field->type);
    if (field->type != RS_TEXT || x == y)
        return sign * ORDER(x, y);
    int order = strcmp(rs_string((rs_text)x), rs_string((rs_text)y));
    return x && y ? sign * order : !x - !y;
}

static void widen(struct rs_spread *spread, struct rs_spread more)
{
    if (!more.ranks)
        return;
    if (!spread->ranks || more.min < spread->min)
        spread->min = more.min;
    if (!spread->ranks || more.max > spread->max ||
        (more.max == spread->max && more.max_rank < spread->max_rank)) {
        spread->max = more.max;
        spread->max_rank = more.max_rank;
    }
    spread->sum += more.sum;
    spread->ranks += more.ranks;
    spread->mean = spread->sum / spread->ranks;
}

static void open_rank(struct rs_spread *spread, int32_t rank_plus_one)
{
    double value = spread->open_sum;
    if (spread->open_rank == rank_plus_one)
        return;
    if (spread->open_rank)
        widen(spread, (struct rs_spread){1, spread->open_rank - 1, value, value, 0, value, 0, 0});
    spread->open_rank = rank_plus_one;
    spread->open_sum = 0;
}

static void add_spread(struct rs_spread *spread, const struct rs_spread *more)
{
    open_rank(spread, more->open_rank);
    spread->open_sum += more->open_sum;
    widen(spread, *more);
}

static void add_number(char *into, const char *from, const struct rs_field *field)
{
    void *at = into + field->offset;
    if (field->type == RS_DOUBLE) {
        *(double *)at += real_at(from, field);
    } else if (field->type == RS_FLOAT) {
        *(float *)at += (float)real_at(from, field);
    } else {
        uint64_t x = (uint64_t)rs_integer_at(at, field->type);
        uint64_t y = (uint64_t)rs_integer_at(from + field->offset, field->type);
        rs_set_integer_at(at, field->type, (int64_t)(field->how == RS_OR ? x | y : x + y));
    }
}

static void combine(const struct rs_totals *totals, char *into, const char *from)
{
    const struct rs_field *end = totals->fields + totals->field_count;
    bool wins = false;
    for (const struct rs_field *field = totals->fields; field < end; field++) {
        if (field->how == RS_SUM || field->how == RS_OR) {
            add_number(into, from, field);
        } else if (field->how == RS_SPREAD) {
            add_spread((void *)(into + field->offset), (const void *)(from + field->offset));
        } else if (field->how == RS_LEAST || field->how == RS_MOST) {
            int order = contest(from, into, field, field->how == RS_LEAST ? 1 : -1);
            if (order == 0 && field + 1 < end && field[1].how == RS_ALONG)
                order = contest(from, into, field + 1, 1);
            wins = order < 0;
        }
        if (wins && (field->how == RS_LEAST || field->how == RS_MOST || field->how == RS_ALONG))
            memcpy(into + field->offset, from + field->offset, rs_column_width(field->type));
    }
}

static int by_arrival(struct rs_arrival a, struct rs_arrival b)
{
    return a.rank != b.rank ? ORDER(a.rank, b.rank) : ORDER(a.order, b.order);
}

uint32_t rs_totals_merge(struct rs_totals *totals, struct rs_arrival arrival, const void *row)
{
    if (totals->limit && totals->count >= totals->limit && !rs_totals_find(totals, row))
        return RS_REFUSED;
    uint32_t number = rs_index_add(&totals->index, row, totals->key_size);
    struct rs_arrival *first = (struct rs_arrival *)totals->index.values + number;
    if (number == totals->count) {
        totals->items = rs_reserve(totals->items, &totals->capacity, ++totals->count, totals->size);
        memcpy(row_at(totals, number), row, totals->size);
        *first = arrival;
    } else if (by_arrival(arrival, *first) < 0) {
        char *later = memcpy(rs_allocate(1, totals->size), row_at(totals, number), totals->size);
        combine(totals, memcpy(row_at(totals, number), row, totals->size), later);
        free(later);
        *first = arrival;
    } else {
        combine(totals, row_at(totals, number), row);
    }
    return number;
}

uint32_t rs_totals_add(struct rs_totals *totals, int32_t rank, const void *row)
{
    return rs_totals_merge(totals, (struct rs_arrival){rank, totals->rows_added++}, row);
}

void *rs_totals_find(const struct rs_totals *totals, const void *key)
{
    const struct rs_arrival *first = totals->index.values;
    const struct rs_arrival *found = rs_index_find(&totals->index, key, totals->key_size);
    return found ? row_at(totals, (uint32_t)(found - first)) : NULL;
}

void rs_totals_close_spreads(struct rs_totals *totals)
{
    for (size_t i = 0; i < totals->field_count; i++)
        for (uint32_t row = 0; totals->fields[i].how == RS_SPREAD && row < totals->count; row++)
            open_rank((void *)(row_at(totals, row) + totals->fields[i].offset), 0);
}

struct sorting {
    const struct rs_totals *totals;
    int (*compare)(const void *, const void *); /* NULL for arrival */
};

static int by_sorting(const void *left, const void *right, void *context)
{
    const struct sorting *sorting = context;
    const struct rs_arrival *arrivals = sorting->totals->index.values;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = sorting->compare
                    ? sorting->compare(row_at(sorting->totals, a), row_at(sorting->totals, b))
                    : by_arrival(arrivals[a], arrivals[b]);
    return order ? order : ORDER(a, b);
}

void rs_totals_sort(struct rs_totals *totals, int (*compare)(const void *, const void *))
{
    struct rs_totals old = *totals;
    uint32_t *order = rs_allocate(old.count, sizeof *order);
    for (uint32_t i = 0; i < old.count; i++)
        order[i] = i;
    qsort_r(order, old.count, sizeof *order, by_sorting, &(struct sorting){&old, compare});
    totals->items = rs_allocate(old.capacity, old.size);
    totals->count = 0;
    totals->index = (struct rs_index){.value_size = sizeof(struct rs_arrival)};
    for (uint32_t i = 0; i < old.count; i++)
        rs_totals_merge(totals, ((struct rs_arrival *)old.index.values)[order[i]],
                        row_at(&old, order[i]));
    rs_index_free(&old.index);
    free(old.items);
    free(order);
}

void rs_totals_sort_by_arrival(struct rs_totals *totals)
{
    const struct rs_arrival *arrivals = totals->index.values;
    for (uint32_t i = 1; i < totals->count; i++)
        if (by_arrival(arrivals[i - 1], arrivals[i]) > 0) {
            rs_totals_sort(totals, NULL);
            return;
        }
}

void rs_totals_clear(struct rs_totals *totals)
{
    rs_index_clear(&totals->index);
    totals->count = 0;
}

void rs_totals_free(struct rs_totals *totals)
{
    rs_index_free(&totals->index);
    free(totals->items);
    free(totals);
}

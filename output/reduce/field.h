/* Describes the members of a struct that travels between nodes, so that no stage has to. */
#ifndef RS_OUTPUT_REDUCE_FIELD_H
#define RS_OUTPUT_REDUCE_FIELD_H

#include "output/hdf5/column.h"

/* How two rows with the same key become one. In LEAST and MOST, NaN and empty text always lose. */
enum rs_how {
    RS_KEY,   /* the struct begins with these, and has no padding among them */
    RS_FIRST, /* the lowest rank's; so are members that are not described, which must be no text */
    RS_SUM,
    RS_OR,
    RS_LEAST,
    RS_MOST,
    RS_ALONG, /* goes with the LEAST or MOST before it; of equals, the least first ALONG wins */
    RS_SPREAD,
};

struct rs_field {
    size_t offset;
    enum rs_column_type type;
    enum rs_how how;
};

/* clang-format off */
#define RS_FIELD(row, member, how) \
    {offsetof(row, member), RS_COLUMN_TYPE(((row *)0)->member), RS_##how}
#define RS_TEXT_FIELD(row, member, how) {offsetof(row, member), RS_TEXT, RS_##how}
#define RS_SPREAD_FIELD(row, member) {offsetof(row, member), RS_DOUBLE, RS_SPREAD}
/* clang-format on */

/* The step of struct rs_stage that needs other nodes' rows. They travel just before it, and none
 * may be added later. */
enum rs_needed {
    RS_FOR_SHARED,
    RS_FOR_ANSWERED,
    RS_FOR_END,
    RS_FOR_THIS_NODE, /* they never travel */
};

/* How a figure varies over the ranks that have it. Values of one rank are summed first. */
struct rs_spread {
    int32_t ranks, max_rank;
    double sum, min, mean, max;

    int32_t open_rank; /* plus one; 0 if none */
    double open_sum;
};

static inline struct rs_spread rs_spread_of(int32_t rank, double value)
{
    return (struct rs_spread){.open_rank = rank + 1, .open_sum = value};
}

/* The columns of a table whose rows have a `struct rs_spread spread` of seconds. */
/* clang-format off */
#define RS_SPREAD_COLUMNS(row) \
    {"ranks", RS_INT32, offsetof(row, spread.ranks), "", "how many ranks have this row"}, \
    {"time", RS_DOUBLE, offsetof(row, spread.sum), "s", "time, summed over ranks and threads"}, \
    {"rank_time_min", RS_DOUBLE, offsetof(row, spread.min), "s", "least time on one of those ranks"}, \
    {"rank_time_mean", RS_DOUBLE, offsetof(row, spread.mean), "s", "mean time of those ranks"}, \
    {"rank_time_max", RS_DOUBLE, offsetof(row, spread.max), "s", "most time on one rank"}, \
    {"max_rank", RS_INT32, offsetof(row, spread.max_rank), "", "the first rank with that most"}
/* clang-format on */

/* RS_EACH (totals or list, struct row, row) { ... } */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type and a declared name cannot have them */
#define RS_EACH(rows, type, name) \
    for (type *name = (rows)->items; name < (type *)(rows)->items + (rows)->count; name++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif

/* How a figure varies over the ranks that have it. A zeroed one is empty. */
#ifndef RS_OUTPUT_REDUCE_SPREAD_H
#define RS_OUTPUT_REDUCE_SPREAD_H

#include "output/hdf5/table.h"

struct rs_spread {
    int32_t ranks, max_rank;
    double sum, min, mean, max;

    int32_t open_rank; /* plus one; 0 if none */
    double open_sum;
};

/* Ranks must rise. Values of one rank are summed. */
void rs_spread_add(struct rs_spread *spread, int32_t rank, double value);

/* Takes in the last rank. Call it before reading the figures. */
void rs_spread_close(struct rs_spread *spread);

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

#endif

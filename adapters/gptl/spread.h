/* How one timer's figures are spread over threads and ranks. */
#ifndef RS_GPTL_SPREAD_H
#define RS_GPTL_SPREAD_H

#include "adapters/gptl/dialect.h"
#include "adapters/gptl/events.h"

struct rs_gptl_extreme {
    double value;
    int rank, thread;
};

struct rs_gptl_range {
    int threads; /* that have a value; if none, the rest means nothing */
    double total;
    struct rs_gptl_extreme max, min;
};

/* It holds no pointers, as it travels between ranks. */
struct rs_gptl_spread {
    char name[RS_GPTL_LONGEST_NAME + 1];
    uint64_t count;
    int ranks, threads, running, estimated;
    double mean, squares; /* of each rank's slowest thread: the mean, and the squares about it */
    struct rs_gptl_range wall, events[RS_GPTL_MAX_EVENTS];
};

/* Over this process's threads, as rank 0. The name may be NULL. Needs the lock. */
struct rs_gptl_spread rs_gptl_spread_of(const struct rs_gptl_name *name);

void rs_gptl_spread_set_rank(struct rs_gptl_spread *spread, int rank);

/* Of equal extremes, those of `into` stay. */
void rs_gptl_spread_merge(struct rs_gptl_spread *into, const struct rs_gptl_spread *other);

#endif

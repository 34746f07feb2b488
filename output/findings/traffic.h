/* The heavier flows between ranks, and ways to place the ranks so that more of them stay within
 * nodes. Ranks are positions in job->ranks. A zeroed struct rs_traffic is empty. */
#ifndef RS_OUTPUT_FINDINGS_TRAFFIC_H
#define RS_OUTPUT_FINDINGS_TRAFFIC_H

#include "output/stages/stage.h"

struct rs_flow {
    int32_t source, destination; /* world ranks until rs_traffic_close */
    float bytes;
};

struct rs_traffic {
    struct rs_flow *flows;
    size_t count, capacity;
    double bytes; /* between different ranks, in the flows that were too light to keep as well */
};

/* An order gives each rank a node's number. */
struct rs_nodes {
    size_t ranks, count;
    const uint32_t *sizes; /* how many ranks each holds */
};

void rs_traffic_add(struct rs_traffic *traffic, const struct rs_job *job,
                    const struct rs_rank *rank);

/* After the last rank, and before the rest. */
void rs_traffic_close(struct rs_traffic *traffic, const struct rs_job *job);

/* The bytes of the kept flows that cross between nodes. */
double rs_traffic_crossing(const struct rs_traffic *traffic, const uint32_t *order);

/* Each fills in an order: consecutive ranks together; dealt out in turn; or each node grown from
 * one rank, by adding whichever has most traffic with those that it holds. */
void rs_order_in_blocks(const struct rs_nodes *nodes, uint32_t *order);
void rs_order_in_turn(const struct rs_nodes *nodes, uint32_t *order);
void rs_order_by_traffic(const struct rs_nodes *nodes, const struct rs_traffic *traffic,
                         uint32_t *order);

#endif

/* The heavier flows between ranks, and ways to place the ranks so that more of them stay within
 * nodes. Ranks are positions in job->ranks. */
#ifndef RS_OUTPUT_FINDINGS_TRAFFIC_H
#define RS_OUTPUT_FINDINGS_TRAFFIC_H

#include "output/stages/stage.h"

struct rs_flow {
    int32_t source, destination;
    float bytes;
};

struct rs_traffic {
    struct rs_flow *flows;
    size_t count;
};

/* An order gives each rank a node's number. */
struct rs_node_sizes {
    size_t ranks, count;
    const uint32_t *sizes; /* how many ranks each holds */
};

/* Adds a rank's heavier flows to a list of them. Returns the bytes of all, to other ranks. */
double rs_traffic_add(struct rs_list *flows, const struct rs_job *job, const struct rs_rank *rank);

/* On the root: turns the list's ranks into positions, in place. */
struct rs_traffic rs_traffic_of(struct rs_list *flows, const struct rs_job *job);

/* The bytes of the kept flows that cross between nodes. */
double rs_traffic_crossing(const struct rs_traffic *traffic, const uint32_t *order);

/* Each fills in an order: consecutive ranks together; dealt out in turn; or each node grown from
 * one rank, by adding whichever has most traffic with those that it holds. */
void rs_order_in_blocks(const struct rs_node_sizes *nodes, uint32_t *order);
void rs_order_in_turn(const struct rs_node_sizes *nodes, uint32_t *order);
void rs_order_by_traffic(const struct rs_node_sizes *nodes, const struct rs_traffic *traffic,
                         uint32_t *order);

#endif

/* The replay's inner loops, which graph.py loads and describes. They use nothing of Python's. */
#include <stdbool.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))

enum { DROPPED = -1 };

/* A node follows the one before it on its lane, and the sources of its edges. */
struct graph {
    int64_t nodes;
    const int32_t *lane;
    const int64_t *first_edge; /* one more than there are nodes */
    int32_t *source;
    int32_t *order;
};

/* How far a lane has been put in order, and who waits for it. */
struct progress {
    int64_t node, edge;
    int64_t goal;   /* the node that the waiter needs */
    int64_t waiter; /* a lane, or -1 */
    int64_t busy;
};

static bool follows(const struct graph *graph, int64_t node)
{
    return node > 0 && graph->lane[node] == graph->lane[node - 1];
}

static int64_t start_lane(struct progress *lanes, int64_t lane, int64_t goal, int64_t waiter)
{
    lanes[lane].goal = goal;
    lanes[lane].waiter = waiter;
    lanes[lane].busy = true;
    return lane;
}

/* Fills `order` so that each node comes after all that it follows. An edge that would close a cycle
 * is dropped. `lanes` is scratch space, one for each lane. */
EXPORT void rs_graph_sort(const struct graph *graph, struct progress *lanes)
{
    for (int64_t node = 0; node < graph->nodes; node++)
        if (!follows(graph, node))
            lanes[graph->lane[node]] = (struct progress){node, graph->first_edge[node], 0, -1, 0};

    int64_t placed = 0;
    for (int64_t node = 0; node < graph->nodes; node++) {
        int64_t lane = start_lane(lanes, graph->lane[node], node, -1);
        while (lane >= 0) {
            struct progress *at = &lanes[lane];
            if (at->node > at->goal) {
                at->busy = false;
                lane = at->waiter;
            } else if (at->edge == graph->first_edge[at->node + 1]) {
                graph->order[placed++] = (int32_t)at->node++;
            } else {
                int32_t *source = &graph->source[at->edge++];
                int32_t other = graph->lane[*source];
                if (*source < lanes[other].node)
                    continue;
                if (lanes[other].busy)
                    *source = DROPPED;
                else
                    lane = start_lane(lanes, other, *source, lane);
            }
        }
    }
}

/* Of those that a node follows, the one with the largest value; -1 if there is none. */
static int64_t latest_before(const struct graph *graph, const double *value, int64_t node)
{
    int64_t latest = follows(graph, node) ? node - 1 : -1;
    for (int64_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
        int32_t source = graph->source[edge];
        if (source != DROPPED && (latest < 0 || value[source] > value[latest]))
            latest = source;
    }
    return latest;
}

/* Turns each node's cost into the length of the longest path that ends with it. */
EXPORT void rs_graph_accumulate(const struct graph *graph, double *value)
{
    for (int64_t i = 0; i < graph->nodes; i++) {
        int32_t node = graph->order[i];
        int64_t latest = latest_before(graph, value, node);
        if (latest >= 0)
            value[node] += value[latest];
    }
}

/* Gives every node's latest_before. */
EXPORT void rs_graph_latest(const struct graph *graph, const double *value, int32_t *latest)
{
    for (int64_t node = 0; node < graph->nodes; node++)
        latest[node] = (int32_t)latest_before(graph, value, node);
}

/* Marks the nodes from `node` back along `latest`. */
EXPORT void rs_graph_mark_path(const int32_t *latest, int64_t node, bool *marks)
{
    for (; node >= 0; node = latest[node])
        marks[node] = true;
}

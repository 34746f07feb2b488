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
    int32_t *position; /* of each node, in sorted order */
    int32_t *schedule; /* in that order: how many nodes each follows, then their positions */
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

/* Returns the end of the node's part of the schedule, which begins at `count`. */
static int32_t *schedule_node(const struct graph *graph, int64_t node, int32_t *count)
{
    int32_t *end = count + 1;
    if (follows(graph, node))
        *end++ = graph->position[node - 1];
    for (int64_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
        if (graph->source[edge] != DROPPED)
            *end++ = graph->position[graph->source[edge]];
    *count = (int32_t)(end - count - 1);
    return end;
}

/* Fills `position` and `schedule` so that each node comes after all that it follows. An edge that
 * would close a cycle is dropped. `lanes` is scratch space, one for each lane. */
EXPORT void rs_graph_sort(const struct graph *graph, struct progress *lanes)
{
    for (int64_t node = 0; node < graph->nodes; node++)
        if (!follows(graph, node))
            lanes[graph->lane[node]] = (struct progress){node, graph->first_edge[node], 0, -1, 0};

    int32_t placed = 0, *scheduled = graph->schedule;
    for (int64_t node = 0; node < graph->nodes; node++) {
        int64_t lane = start_lane(lanes, graph->lane[node], node, -1);
        while (lane >= 0) {
            struct progress *at = &lanes[lane];
            if (at->node > at->goal) {
                at->busy = false;
                lane = at->waiter;
            } else if (at->edge == graph->first_edge[at->node + 1]) {
                scheduled = schedule_node(graph, at->node, scheduled);
                graph->position[at->node++] = placed++;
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

/* Turns each node's cost into the length of the longest path that ends with it. Here nodes are
 * numbered in sorted order, so that a replay runs straight through memory. */
EXPORT void rs_graph_accumulate(int64_t nodes, const int32_t *schedule, double *value)
{
    for (int64_t node = 0; node < nodes; node++) {
        double latest = 0;
        for (int32_t count = *schedule++; count > 0; count--) {
            double other = value[*schedule++];
            latest = other > latest ? other : latest;
        }
        value[node] += latest;
    }
}

#include "output/findings/traffic.h"

#include "base/command/memory.h"

#include <math.h>
#include <stdlib.h>

enum { FLOWS_FOR_THE_JOB = 3 << 20, FEWEST_FLOWS = 6 /* kept of a rank */ };

static int heaviest_first(const void *left, const void *right)
{
    const struct rs_flow *a = left, *b = right;
    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

double rs_traffic_add(struct rs_list *flows, const struct rs_job *job, const struct rs_rank *rank)
{
    size_t first = flows->count;
    double bytes = 0;
    RS_VIEW_EACH (rank->view, RS_BLOCK_PAIR, struct rs_pair_row, pair) {
        if (pair->peer == rank->rank || !pair->bytes)
            continue;
        bytes += (double)pair->bytes;
        rs_list_add(flows, rank->rank,
                    &(struct rs_flow){rank->rank, pair->peer, (float)pair->bytes});
    }
    size_t limit = (size_t)fmax(FEWEST_FLOWS, FLOWS_FOR_THE_JOB / (double)job->world_size);
    if (flows->count - first > limit) {
        qsort((struct rs_flow *)flows->items + first, flows->count - first, flows->size,
              heaviest_first);
        flows->count = first + limit;
    }
    return bytes;
}

struct rs_traffic rs_traffic_of(struct rs_list *flows, const struct rs_job *job)
{
    struct rs_traffic traffic = {flows->items, 0};
    RS_EACH (flows, struct rs_flow, flow) {
        const struct rs_rank_brief *destination = rs_job_rank(job, flow->destination);
        if (destination)
            traffic.flows[traffic.count++] =
                (struct rs_flow){(int32_t)(rs_job_rank(job, flow->source) - job->ranks),
                                 (int32_t)(destination - job->ranks), flow->bytes};
    }
    return traffic;
}

double rs_traffic_crossing(const struct rs_traffic *traffic, const uint32_t *order)
{
    double bytes = 0;
    for (size_t i = 0; i < traffic->count; i++) {
        const struct rs_flow *flow = &traffic->flows[i];
        bytes += order[flow->source] != order[flow->destination] ? flow->bytes : 0;
    }
    return bytes;
}

void rs_order_in_blocks(const struct rs_node_sizes *nodes, uint32_t *order)
{
    for (uint32_t node = 0; node < nodes->count; node++) {
        for (uint32_t i = 0; i < nodes->sizes[node]; i++)
            *order++ = node;
    }
}

void rs_order_in_turn(const struct rs_node_sizes *nodes, uint32_t *order)
{
    /* Each round reads the one before it, which lists the nodes that may still have room. */
    size_t placed = 0, round_start = 0;
    for (uint32_t node = 0; node < nodes->count; node++)
        order[placed++] = node;
    for (uint32_t round = 1; placed < nodes->ranks; round++) {
        size_t round_end = placed;
        for (size_t i = round_start; i < round_end; i++) {
            if (nodes->sizes[order[i]] > round)
                order[placed++] = order[i];
        }
        round_start = round_end;
    }
}

/* Each rank's flows in both directions. */
struct graph {
    size_t *starts;
    uint32_t *flows;
};

static struct graph graph_of(const struct rs_traffic *traffic, size_t ranks)
{
    struct graph graph = {rs_allocate(ranks + 1, sizeof(size_t)),
                          rs_allocate(2 * traffic->count + 1, sizeof(uint32_t))};
    for (size_t i = 0; i < traffic->count; i++) {
        graph.starts[traffic->flows[i].source]++;
        graph.starts[traffic->flows[i].destination]++;
    }
    for (size_t i = 1; i <= ranks; i++)
        graph.starts[i] += graph.starts[i - 1];
    for (uint32_t i = 0; i < traffic->count; i++) {
        graph.flows[--graph.starts[traffic->flows[i].source]] = i;
        graph.flows[--graph.starts[traffic->flows[i].destination]] = i;
    }
    return graph;
}

/* A heap of the ranks that talk to the node being filled. Among equals the earliest comes first,
 * which keeps the node's part of a grid compact. */
struct frontier {
    struct candidate {
        double bytes;
        uint32_t rank, arrival;
    } * heap;
    uint32_t *places; /* by rank: 1 + its place in the heap, or 0 */
    uint32_t count, arrivals;
};

static bool precedes(const struct candidate *a, const struct candidate *b)
{
    return a->bytes > b->bytes || (a->bytes == b->bytes && a->arrival < b->arrival);
}

static void put(struct frontier *frontier, uint32_t place, struct candidate candidate)
{
    frontier->heap[place] = candidate;
    frontier->places[candidate.rank] = place + 1;
}

static void attract(struct frontier *frontier, uint32_t rank, double bytes)
{
    if (!frontier->places[rank])
        put(frontier, frontier->count++, (struct candidate){0, rank, frontier->arrivals++});
    uint32_t place = frontier->places[rank] - 1;
    struct candidate candidate = frontier->heap[place];
    candidate.bytes += bytes;
    for (; place && precedes(&candidate, &frontier->heap[(place - 1) / 2]); place = (place - 1) / 2)
        put(frontier, place, frontier->heap[(place - 1) / 2]);
    put(frontier, place, candidate);
}

static uint32_t take_first(struct frontier *frontier)
{
    uint32_t rank = frontier->heap[0].rank, place = 0;
    struct candidate last = frontier->heap[--frontier->count];
    for (uint32_t child = 1; child < frontier->count; child = 2 * place + 1) {
        if (child + 1 < frontier->count &&
            precedes(&frontier->heap[child + 1], &frontier->heap[child]))
            child++;
        if (!precedes(&frontier->heap[child], &last))
            break;
        put(frontier, place, frontier->heap[child]);
        place = child;
    }
    put(frontier, place, last);
    frontier->places[rank] = 0;
    return rank;
}

void rs_order_by_traffic(const struct rs_node_sizes *nodes, const struct rs_traffic *traffic,
                         uint32_t *order)
{
    const uint32_t unplaced = UINT32_MAX;
    struct graph graph = graph_of(traffic, nodes->ranks);
    struct frontier frontier = {.heap = rs_allocate(nodes->ranks, sizeof *frontier.heap),
                                .places = rs_allocate(nodes->ranks, sizeof *frontier.places)};
    for (size_t i = 0; i < nodes->ranks; i++)
        order[i] = unplaced;
    uint32_t lowest = 0;
    for (uint32_t node = 0; node < nodes->count; node++) {
        for (uint32_t held = 0; held < nodes->sizes[node]; held++) {
            while (order[lowest] != unplaced)
                lowest++;
            uint32_t rank = frontier.count ? take_first(&frontier) : lowest;
            order[rank] = node;
            for (size_t i = graph.starts[rank]; i < graph.starts[rank + 1]; i++) {
                const struct rs_flow *flow = &traffic->flows[graph.flows[i]];
                uint32_t peer = (uint32_t)(flow->source + flow->destination) - rank;
                if (order[peer] == unplaced)
                    attract(&frontier, peer, flow->bytes);
            }
        }
        while (frontier.count)
            frontier.places[frontier.heap[--frontier.count].rank] = 0;
    }
    free(graph.starts);
    free(graph.flows);
    free(frontier.heap);
    free(frontier.places);
}

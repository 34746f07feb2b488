/* Proposed rank orders fill every node exactly, whatever the traffic. */
#include "output/findings/traffic.h"
#include "test/analysis/simulation.h"
#include "test/check.h"

enum { NODES = 9, RANKS = 256, FLOWS = 4 * RANKS };

static uint32_t sizes[RANKS], order[RANKS];
static struct rs_flow flows[FLOWS];

static void check_order(const struct rs_node_sizes *nodes)
{
    uint32_t held[RANKS] = {0};
    for (size_t rank = 0; rank < nodes->ranks; rank++) {
        CHECK(order[rank] < nodes->count);
        CHECK(++held[order[rank]] <= nodes->sizes[order[rank]]);
    }
    memset(order, 0xff, sizeof order);
}

static void test_random_traffic_on_uneven_nodes(void)
{
    struct simulation dice = {.random = 1};
    for (int round = 0; round < 300; round++) {
        struct rs_node_sizes nodes = {0, 1 + simulation_random(&dice, NODES), sizes};
        for (size_t node = 0; node < nodes.count; node++)
            nodes.ranks += sizes[node] = 1 + (uint32_t)simulation_random(&dice, RANKS / NODES);
        struct rs_traffic traffic = {.flows = flows, .count = simulation_random(&dice, FLOWS)};
        for (size_t i = 0; i < traffic.count; i++) {
            flows[i].source = (int32_t)simulation_random(&dice, nodes.ranks);
            flows[i].destination = (int32_t)simulation_random(&dice, nodes.ranks);
            flows[i].bytes = (float)simulation_random(&dice, 5);
        }
        rs_order_in_blocks(&nodes, order);
        check_order(&nodes);
        rs_order_in_turn(&nodes, order);
        check_order(&nodes);
        rs_order_by_traffic(&nodes, &traffic, order);
        check_order(&nodes);
    }
}

/* A 16 x 16 grid on 16 nodes: rows cut 240 edges, and the best tiles 96. */
static void test_a_grid_is_cut_into_compact_parts(void)
{
    struct rs_traffic traffic = {.flows = flows};
    for (int32_t rank = 0; rank < RANKS; rank++) {
        sizes[rank / 16] = 16;
        if (rank % 16)
            flows[traffic.count++] = (struct rs_flow){rank, rank - 1, 1};
        if (rank >= 16)
            flows[traffic.count++] = (struct rs_flow){rank, rank - 16, 1};
    }
    struct rs_node_sizes nodes = {RANKS, 16, sizes};
    rs_order_in_blocks(&nodes, order);
    CHECK_EQUAL(rs_traffic_crossing(&traffic, order), 240);
    rs_order_by_traffic(&nodes, &traffic, order);
    CHECK(rs_traffic_crossing(&traffic, order) <= 96 * 1.25);
}

int main(void)
{
    test_random_traffic_on_uneven_nodes();
    test_a_grid_is_cut_into_compact_parts();
    return 0;
}

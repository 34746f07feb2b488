/* Telling runs apart: random histories of runs, with lost and doubled records, come back whole. */
#include "output/commands/collect/runs.h"
#include "test/check.h"

enum { MOST_RUNS = 6, MOST_NODES = 4, MOST_RANKS_A_NODE = 3, HISTORIES = 2000 };
static const int64_t MILLISECOND = 1000000, MINUTE = 60000000000;

static unsigned short state[] = {5, 0, 0};

static int below(int limit)
{
    return (int)(nrand48(state) % limit);
}

/* `offset` carries the run's true number. Rank 0 is never lost: without a rank in common, nothing
 * could tell two runs of one identity apart. Returns how many ranks have a record. */
static int add_run(struct rs_inventory *inventory, int number)
{
    int nodes = 1 + below(MOST_NODES), ranks_a_node = 1 + below(MOST_RANKS_A_NODE);
    bool by_node = below(2);
    int identity = below(2), recorded = 0;
    for (int rank = 0; rank < nodes * ranks_a_node; rank++) {
        int node = rank / ranks_a_node;
        struct rs_found record = {
            .offset = number,
            .rank = rank,
            .world_size = nodes * ranks_a_node,
            .pid = 100 + rank % ranks_a_node,
            .start_ns = number * MINUTE + below(500) * MILLISECOND,
            .host = rs_intern_format("n%d", node),
            .run = by_node ? rs_intern_format("id%d@%d.%d", identity, node, number)
                           : rs_intern_format("id%d", identity),
        };
        int entries = rank && below(5) == 0 ? 0 : 1 + below(2);
        recorded += entries > 0;
        while (entries--) {
            record.seconds = entries;
            inventory->items[inventory->count++] = record;
        }
    }
    return recorded;
}

static void check_run(const struct rs_run *run, int number, int recorded)
{
    CHECK_EQUAL(run->ranks, recorded);
    CHECK_EQUAL(rs_run_is_whole(run), recorded == run->world_size);
    for (size_t i = 0; i < run->count; i++) {
        const struct rs_found *record = &run->records[i];
        CHECK_EQUAL(record->offset, number);
        if (record->is_copy)
            CHECK(record[-1].rank == record->rank && record[-1].seconds > record->seconds);
        else
            CHECK(i == 0 || record[-1].rank < record->rank);
    }
}

static void check_history(void)
{
    static struct rs_found records[MOST_RUNS * MOST_NODES * MOST_RANKS_A_NODE * 2];
    struct rs_inventory inventory = {.items = records};
    int recorded[MOST_RUNS] = {0};
    int count = 1 + below(MOST_RUNS);
    for (int number = 0; number < count; number++)
        recorded[number] = add_run(&inventory, number);
    for (size_t i = 1; i < inventory.count; i++) {
        struct rs_found *other = &records[below((int)i + 1)], kept = *other;
        *other = records[i];
        records[i] = kept;
    }

    struct rs_runs runs = rs_runs_group(&inventory);
    CHECK_EQUAL(runs.count, count);
    for (int number = 0; number < count; number++)
        check_run(&runs.items[number], number, recorded[number]);
    int wanted = below(count);
    rs_runs_select(&runs, rs_string(runs.items[wanted].name));
    CHECK_EQUAL(runs.count, 1);
    CHECK_EQUAL(runs.items[0].records->offset, wanted);
    free(runs.items);
}

int main(void)
{
    for (int history = 0; history < HISTORIES; history++)
        check_history();
    return 0;
}

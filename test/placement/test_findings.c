/* The placement findings, from made-up runs of ten seconds on a node of two NUMA nodes with four
 * cores each. CPUs c and c + 8 are the hardware threads of core c. */
#include "base/formats/placement.h"
#include "test/check.h"
#include "test/output/inspect.h"
#include "test/output/synthetic.h"

enum { CPUS = 16, ALL = 0xffff, MOST_RANKS = 20 };

static struct rs_record_header *records[MOST_RANKS];
static int rank_count;

static void begin_job(int ranks, const char *launcher)
{
    rank_count = ranks;
    for (int rank = 0; rank < ranks; rank++) {
        records[rank] = synthetic_record(rank, ranks, 10 * SYNTHETIC_SECOND);
        synthetic_fact(records[rank], "launcher", launcher);
        struct rs_cpus_block *node = synthetic_block(records[rank], RS_BLOCK_CPUS, 0,
                                                     sizeof *node + CPUS * sizeof *node->cpus);
        for (int cpu = 0; cpu < CPUS; cpu++)
            node->cpus[cpu] = (struct rs_cpu){(int16_t)(cpu % 8), cpu % 8 >= 4, cpu % 8 >= 4, true};
    }
}

static uint64_t *add_thread(int rank, unsigned thread, uint64_t binding, uint64_t seen,
                            uint64_t running, uint64_t waiting)
{
    struct rs_place_row *row =
        synthetic_block(records[rank], RS_BLOCK_PLACE, thread, sizeof *row + sizeof *row->words);
    row->words[0] = (struct rs_place_word){binding, seen};
    row->usage[RS_USAGE_USER_NS] = running * SYNTHETIC_SECOND;
    row->usage[RS_USAGE_WAIT_NS] = waiting * SYNTHETIC_SECOND;
    return row->usage;
}

static void expect_none(const char *in_summary)
{
    struct profile *profile = profile_merge(records, (size_t)rank_count);
    CHECK_EQUAL(profile_rows(profile, "findings"), 0);
    CHECK_EQUAL(profile_rows(profile, "topologies"), 1);
    CHECK(strstr(profile_summary(profile), in_summary));
    profile_close(profile);
}

static void expect(const char *kind, const char *ranks, int seconds, const char *cure)
{
    struct profile *profile = profile_merge(records, (size_t)rank_count);
    CHECK_EQUAL(profile_rows(profile, "findings"), 1);
    CHECK_TEXT(profile_text(profile, "findings", "kind", 0), kind);
    CHECK_TEXT(profile_text(profile, "findings", "ranks", 0), ranks);
    CHECK_EQUAL(profile_number(profile, "findings", "seconds", 0) + 0.5, seconds);
    CHECK(strstr(profile_text(profile, "findings", "text", 0), cure));
    CHECK(strstr(profile_summary(profile), "Try"));
    profile_close(profile);
}

static void test_shared_cores(void)
{
    begin_job(3, "hydra");
    add_thread(0, 0, 0x1, 0x1, 5, 5);
    add_thread(1, 0, 0x2, 0x2, 10, 0);
    add_thread(2, 0, 0x1, 0x1, 5, 5);
    expect("shared_cores", "0,2", 5, "mpiexec -bind-to core:1");

    begin_job(2, "srun"); /* on the two hardware threads of one core */
    add_thread(0, 0, 0x001, 0x001, 10, 0);
    add_thread(1, 0, 0x100, 0x100, 10, 0);
    expect("shared_cores", "0-1", 3, "--cpu-bind=cores");

    begin_job(1, "openmpi"); /* four OpenMP threads on the rank's one core */
    for (unsigned thread = 0; thread < 4; thread++)
        add_thread(0, thread, 0x101, 0x101, 4, 6);
    expect("shared_cores", "0", 6, "mpirun --map-by slot:PE=4 --bind-to core");
}

static void test_too_many_ranks_are_a_shortage_and_nothing_else(void)
{
    begin_job(20, "srun");
    for (int rank = 0; rank < 20; rank++)
        add_thread(rank, 0, ALL, ALL, 8, 2)[RS_USAGE_MIGRATIONS] = 9000;
    expect("cpu_shortage", "0-19", 0, "20 ranks for 16 CPUs.");
}

static void test_healthy_runs(void)
{
    begin_job(16, "srun"); /* every hardware thread in use */
    for (int rank = 0; rank < 16; rank++)
        add_thread(rank, 0, 1U << rank, 1U << rank, 10, 0);
    expect_none("16 threads on a node of 8 cores in 2 NUMA nodes; ranks bound; none moved\n"
                "           Hardware threads are in use: 16 ranks");

    begin_job(20, "srun"); /* oversubscribed by ranks that sleep, and so never wait */
    for (int rank = 0; rank < 20; rank++)
        add_thread(rank, 0, ALL, ALL, 0, 0);
    expect_none("Oversubscribed: 20 ranks or busy threads share 8 cores on node0.");

    begin_job(1, "srun"); /* an idle helper, and a worker for which the main thread waits */
    add_thread(0, 0, 0x1, 0x1, 4, 0);
    add_thread(0, 1, 0x1, 0x1, 0, 0);
    add_thread(0, 2, 0x1, 0x1, 6, 0);
    expect_none("3 threads");

    begin_job(2, "srun"); /* unbound, and moved a little within a NUMA node */
    add_thread(0, 0, ALL, 0x03, 10, 0)[RS_USAGE_MIGRATIONS] = 20;
    add_thread(1, 0, ALL, 0x10, 10, 0);
    expect_none("ranks unbound; 1 moved");

    begin_job(2, "srun"); /* the same CPU number on two nodes */
    strcpy(records[1]->host, "node1");
    add_thread(0, 0, 0x1, 0x1, 10, 0);
    add_thread(1, 0, 0x1, 0x1, 10, 0);
    expect_none("2 nodes of 8 cores");
}

static void test_unbound_ranks(void)
{
    begin_job(2, "openmpi");
    add_thread(0, 0, ALL, 0x01, 10, 0);
    add_thread(1, 0, ALL, 0x12, 10, 0)[RS_USAGE_MIGRATIONS] = 3;
    expect("unbound_ranks", "1", 1, "--bind-to core; or RANKSCOPE_PIN=core");

    begin_job(1, "another");
    add_thread(0, 0, ALL, 0x03, 10, 0)[RS_USAGE_MIGRATIONS] = 20000;
    expect("unbound_ranks", "0", 2, "--cpu-bind=cores");
}

static void test_numa_span(void)
{
    begin_job(2, "openmpi");
    add_thread(0, 0, 0x01, 0x01, 10, 0);
    add_thread(0, 1, 0x02, 0x02, 10, 0);
    add_thread(1, 0, 0x08, 0x08, 10, 0);
    add_thread(1, 1, 0x10, 0x10, 10, 0);
    expect("numa_span", "1", 1, "mpirun --map-by numa --bind-to numa");
}

static void test_cores_of_threads(void)
{
    begin_job(1, "srun");
    add_thread(0, 0, 0x2020, 0x2020, 0, 0)[RS_USAGE_MIGRATIONS] = 5; /* within its core */
    add_thread(0, 1, ALL, 0x04, 0, 0);
    add_thread(0, 2, 0xf0, 0x10, 0, 0)[RS_USAGE_MIGRATIONS] = 2; /* away and back, unseen */
    add_thread(0, 3, ALL, 0x11, 0, 0)[RS_USAGE_MIGRATIONS] = 1;
    const int expected[][3] = {{5, 1, false}, {2, 0, false}, {-1, 1, true}, {-1, -1, true}};
    struct profile *profile = profile_merge(records, 1);
    for (size_t row = 0; row < 4; row++) {
        CHECK_EQUAL(profile_number(profile, "threads", "core", row), expected[row][0]);
        CHECK_EQUAL(profile_number(profile, "threads", "numa", row), expected[row][1]);
        CHECK_EQUAL(profile_number(profile, "threads", "moved", row), expected[row][2]);
    }
    CHECK_TEXT(profile_text(profile, "threads", "cpuset", 0), "5,13");
    CHECK_TEXT(profile_text(profile, "ranks", "cpuset", 0), "0-15");
    profile_close(profile);
}

int main(void)
{
    test_shared_cores();
    test_too_many_ranks_are_a_shortage_and_nothing_else();
    test_healthy_runs();
    test_unbound_ranks();
    test_numa_span();
    test_cores_of_threads();
    return 0;
}

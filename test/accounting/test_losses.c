/* The tables allocation and losses, from made-up records. */
#include "base/formats/placement.h"
#include "base/formats/scheduler.h"
#include "test/analysis/near.h"
#include "test/output/inspect.h"
#include "test/output/synthetic.h"

#define S(seconds) ((uint64_t)((seconds) * (double)SYNTHETIC_SECOND))
#define CHECK_CLOSE(actual, expected) CHECK_NEAR(actual, expected, 1e-6)

enum { WALL = 100, RSS = 1000 };

typedef struct rs_record_header record;

/* What is left of its time computes. */
static record *rank_on(int rank, int ranks, const char *host, double in_mpi, double ready)
{
    record *made = synthetic_record(rank, ranks, S(WALL));
    snprintf(made->host, sizeof made->host, "%s", host);
    made->max_rss = RSS;
    uint32_t function = synthetic_function(made, "MPI_Allreduce", RS_CATEGORY_COLLECTIVE);
    synthetic_call(made, 0, function, synthetic_site(made, "a.c", 1), 0, 100, S(in_mpi));
    synthetic_thread(made, 0)->ticks[RS_ACTIVITY_MPI] = S(in_mpi);
    struct rs_schedule_row *row = synthetic_block(made, RS_BLOCK_SCHEDULE, 0, sizeof *row);
    *row = (struct rs_schedule_row){
        row->block,           .born = SYNTHETIC_START,        .cpu_ns = S(WALL - ready),
        .ready_ns = S(ready), .outside_ns = S(WALL - in_mpi), .absent_ns = {0, S(ready)}};
    return made;
}

static void allocate(record *first, const char *nodes, const char *cpus)
{
    synthetic_fact(first, "slurm_job", "7");
    synthetic_fact(first, "slurm_nodes", nodes);
    synthetic_fact(first, "slurm_cpus_per_node", cpus);
}

static void check_node(struct profile *profile, size_t row, const char *host, double cores,
                       double used, double lost)
{
    CHECK_TEXT(profile_text(profile, "allocation", "host", row), host);
    CHECK_CLOSE(profile_number(profile, "allocation", "cores", row), cores);
    CHECK_CLOSE(profile_number(profile, "allocation", "used_cores", row), used);
    CHECK_CLOSE(profile_number(profile, "allocation", "lost_cores", row), lost);
}

static double sum_of(struct profile *profile, const char *table, const char *column)
{
    double sum = 0;
    for (size_t row = 0; row < profile_rows(profile, table); row++)
        sum += profile_number(profile, table, column, row);
    return sum;
}

static void test_a_straggler_on_half_an_allocation(void)
{
    record *ranks[4];
    for (int i = 0; i < 4; i++)
        ranks[i] = rank_on(i, 4, i < 2 ? "n10.example.org" : "n08", i == 3 ? 10 : 50, 0);
    allocate(ranks[0], "n[08-10]", "4(x2),2");
    synthetic_fact(ranks[0], "slurm_memory_per_cpu", "3");
    synthetic_fact(ranks[0], "slurm_account", "physics");
    struct profile *profile = profile_merge(ranks, 4);
    CHECK_TEXT(profile_text_attribute(profile, "slurm_account"), "physics");
    CHECK_EQUAL(profile_rows(profile, "allocation"), 3);
    check_node(profile, 0, "n08", 4, 2, 0.6);
    check_node(profile, 1, "n09", 4, 0, 0);
    check_node(profile, 2, "n10", 2, 2, 1);
    CHECK_EQUAL(profile_number(profile, "allocation", "memory", 1), 12 << 20);
    CHECK_EQUAL(profile_number(profile, "allocation", "used_memory", 2), 2 * RSS);
    /* Three ranks wait 40 s for the fourth, and all spend 10 s more in MPI. */
    CHECK_TEXT(profile_text(profile, "losses", "cause", 0), "straggler");
    CHECK_CLOSE(profile_number(profile, "losses", "cores", 0), 1.2);
    CHECK_TEXT(profile_text(profile, "losses", "cause", 1), "no_finding");
    CHECK_CLOSE(sum_of(profile, "losses", "cores"), 1.6);
    profile_close(profile);
}

static void test_slurms_lists(void)
{
    static const struct {
        const char *nodes, *cpus, *names;
    } cases[] = {
        {"a,r[1-2]n[9-10,012],b7", "1(x8)", "a r1n9 r1n10 r1n012 r2n9 r2n10 r2n012 b7 "},
        {"alias[1-2]", "1,1", "a alias2 "},
        /* Names that cannot be right leave the cores. */
        {"n[1-999999999]", "1(x2)", "a  "},
        {"n[1-", "1(x2)", "a  "},
        {"n1", "1(x2)", "a  "},
        /* Cores that cannot be right leave what the ranks ran on. */
        {"n[1-2]", "1(x999999999)", "a "},
        {"n[1-2]", "1,", "a "},
        {"n[1-2]", "", "a "},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        record *rank = rank_on(0, 1, "a", 0, 0);
        allocate(rank, cases[i].nodes, cases[i].cpus);
        struct profile *profile = profile_merge(&rank, 1);
        char names[200] = "";
        for (size_t row = 0; row < profile_rows(profile, "allocation"); row++)
            snprintf(names + strlen(names), sizeof names - strlen(names), "%s ",
                     profile_text(profile, "allocation", "host", row));
        CHECK_TEXT(names, cases[i].names);
        CHECK_CLOSE(sum_of(profile, "allocation", "used_cores"), 1);
        profile_close(profile);
    }
}

static void test_ranks_that_keep_a_shared_core_busy_lose_nothing(void)
{
    record *ranks[] = {rank_on(0, 2, "a", 0, 50), rank_on(1, 2, "a", 0, 50)};
    allocate(ranks[0], "a", "1");
    struct profile *profile = profile_merge(ranks, 2);
    check_node(profile, 0, "a", 1, 1, 0);
    CHECK_CLOSE(sum_of(profile, "losses", "cores"), 0);
    profile_close(profile);
}

static void test_hardware_threads_are_no_cores(void)
{
    record *rank = rank_on(0, 1, "a", 20, 0);
    struct rs_cpus_block *node =
        synthetic_block(rank, RS_BLOCK_CPUS, 0, sizeof *node + 8 * sizeof *node->cpus);
    for (int cpu = 0; cpu < 8; cpu++)
        node->cpus[cpu] = (struct rs_cpu){.core = (int16_t)(cpu / 2), .allowed = 1};
    allocate(rank, "a,b", "2,8");
    struct profile *profile = profile_merge(&rank, 1);
    check_node(profile, 0, "a", 1, 1, 0.2);
    check_node(profile, 1, "b", 4, 0, 0);
    profile_close(profile);
}

static void test_cores_of_missing_ranks_are_not_called_unused(void)
{
    record *rank = rank_on(0, 8, "a", 0, 0);
    allocate(rank, "a,b", "4(x2)");
    struct profile *profile = profile_merge(&rank, 1);
    CHECK_EQUAL(profile_rows(profile, "allocation"), 1);
    check_node(profile, 0, "a", 1, 1, 0);
    profile_close(profile);
}

static record *short_rank(int rank, const char *host, int ready)
{
    record *made = rank_on(rank, 3, host, 0, ready);
    struct rs_cpus_block *node =
        synthetic_block(made, RS_BLOCK_CPUS, 0, sizeof *node + sizeof *node->cpus);
    node->cpus[0].allowed = 1;
    struct rs_place_row *row =
        synthetic_block(made, RS_BLOCK_PLACE, 0, sizeof *row + sizeof *row->words);
    row->words[0] = (struct rs_place_word){1, 1};
    row->usage[RS_USAGE_USER_NS] = S(WALL - ready);
    row->usage[RS_USAGE_WAIT_NS] = S(ready);
    return made;
}

static void test_a_node_is_late_if_other_work_takes_more_of_it_than_of_the_rest(void)
{
    for (int extra = 5; extra <= 40; extra += 35) {
        record *ranks[] = {short_rank(0, "a", 20), short_rank(1, "b", 20 + extra),
                           short_rank(2, "c", 15)};
        struct profile *profile = profile_merge(ranks, 3);
        CHECK_TEXT(profile_text(profile, "findings", "kind", 0), "cpu_shortage");
        CHECK_EQUAL(profile_rows(profile, "late_hosts"), extra == 40);
        if (extra == 40) {
            CHECK_TEXT(profile_text(profile, "late_hosts", "host", 0), "b");
            CHECK_NEAR(profile_number(profile, "late_hosts", "late_time", 0), 40, 1e-3);
        }
        profile_close(profile);
    }
}

int main(void)
{
    test_a_straggler_on_half_an_allocation();
    test_slurms_lists();
    test_ranks_that_keep_a_shared_core_busy_lose_nothing();
    test_hardware_threads_are_no_cores();
    test_cores_of_missing_ranks_are_not_called_unused();
    test_a_node_is_late_if_other_work_takes_more_of_it_than_of_the_rest();
    return 0;
}

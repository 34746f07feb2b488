/* The rules on CPUs, waiting, libraries and OpenMP. Each fault gives one finding with the seconds
 * that its fix would save, and what only looks like it none. */
#include "base/formats/openmp.h"
#include "base/formats/placement.h"
#include "test/analysis/kinds.h"

static void test_a_shortage_of_cpus(void)
{
    begin(2); /* other load makes rank 0 look like a straggler */
    play(5);
    place(0, 2, 5, 5);
    place(1, 2, 10, 0);
    schedule(0, 0, 5, 0, 5);
    synthetic_thread(record_of(1), 0)->ticks[RS_ACTIVITY_MPI] = 5 * SECOND;
    expect("cpu_shortage", "0", 5, "other work took them");

    begin(2); /* the rank that waits for a true straggler is short of a CPU */
    play(2);
    place(0, 2, 10, 0);
    place(1, 2, 5, 5);
    expect("straggler", "0", 4, "Even shares");

    begin(2); /* and so is the one that waits for a sleeper */
    play(2);
    place(0, 2, 1, 0);
    place(1, 2, 5, 5);
    schedule(0, 0, 1, 9, 0);
    expect("straggler", "0", 4, "asleep");

    begin(2); /* another rank computes for most of that time */
    simulate_work(run, 0, NULL, 8 * SECOND);
    simulate_work(run, 1, NULL, 10 * SECOND);
    simulate_collective(run, (struct collective){0});
    place(0, 2, 10, 0);
    place(1, 2, 5, 5);
    schedule(1, 0, 5, 0, 5);
    synthetic_thread(record_of(0), 0)->ticks[RS_ACTIVITY_MPI] = 2 * SECOND;
    expect("cpu_shortage", "1", 2, "about 2.00 s shorter");

    begin(1); /* a listener spins on the only core */
    play(10);
    for (int step = 0; step < 10; step++)
        simulate_collective(run, (struct collective){0});
    synthetic_call(record_of(0), 1,
                   synthetic_function(record_of(0), "MPI_Recv", RS_CATEGORY_RECEIVE),
                   synthetic_site(record_of(0), "app.c", 40), 0, 1, 10 * SECOND);
    place(0, 1, 5, 5);
    schedule(0, 0, 5, 0, 5);
    synthetic_thread(record_of(0), 1)->ticks[RS_ACTIVITY_MPI] = 10 * SECOND;
    struct rs_place_row *row =
        synthetic_block(record_of(0), RS_BLOCK_PLACE, 1, sizeof *row + sizeof *row->words);
    row->words[0] = (struct rs_place_word){1, 1};
    row->usage[RS_USAGE_USER_NS] = row->usage[RS_USAGE_WAIT_NS] = 5 * SECOND;
    expect("cpu_shortage", "0", 5, "letting that thread sleep");
    expect_column("site", "app.c:40");

    begin(4); /* ranks that spin for each other lose more than their waits */
    for (int rank = 0; rank < 4; rank++) {
        simulate_work(run, rank, NULL, SECOND);
        simulate_calls(run, rank, "MPI_Win_free", RS_CATEGORY_OTHER, 9, 1, 9 * SECOND);
        synthetic_thread(record_of(rank), 0)->ticks[RS_ACTIVITY_MPI] = 9 * SECOND;
        place(rank, 2, 5, 5);
    }
    expect("cpu_shortage", "0-3", 8, "With a CPU for each, it would be up to 9.00 s shorter.");

    begin(1); /* it is first, and leaves what it cannot explain */
    play(10);
    place(0, 1, 8, 2);
    schedule(0, 0, 8, 0, 2);
    sample(0, solve, dgemm_, 8);
    expect("cpu_shortage slow_library", "0", 2, "20.0% of the time");
}

static void test_the_launcher_is_no_other_work(void)
{
    for (uint64_t writes = 1000; writes <= 100000; writes *= 100) {
        begin(2);
        play(8);
        for (int rank = 0; rank < 2; rank++)
            place(rank, 2, 8, 2);
        schedule(0, 0, 8, 0, 0);
        schedule(1, 0, 8, 0, 0);
        synthetic_thread(record_of(0), 0)->ticks[RS_ACTIVITY_IO] = 2 * SECOND;
        synthetic_thread(record_of(1), 0)->ticks[RS_ACTIVITY_MPI] = 2 * SECOND;
        transfer(0, RS_FILE_PRINTED, RS_WRITE, writes, 60, 2);
        if (writes > 1000)
            expect("small_io", "0-1", 2, "with the launcher's work for each");
        else
            expect("cpu_shortage", "0-1", 1.98, "other work took them");
    }
}

static void test_yielding_threads_do_no_work(void)
{
    begin(1);
    play(10);
    uint64_t *usage = place(0, 1, 5, 5);
    schedule(0, 0, 5, 0, 5);
    schedule(0, 1, 5, 0, 5);
    struct rs_place_row *row =
        synthetic_block(record_of(0), RS_BLOCK_PLACE, 1, sizeof *row + sizeof *row->words);
    row->words[0] = (struct rs_place_word){1, 1};
    row->usage[RS_USAGE_WAIT_NS] = 5 * SECOND;
    row->usage[RS_USAGE_USER_NS] = usage[RS_USAGE_SYSTEM_NS] = SECOND;
    row->usage[RS_USAGE_SYSTEM_NS] = usage[RS_USAGE_USER_NS] = 4 * SECOND;
    expect("cpu_shortage", "0", 5, "fewer threads");
}

/* Both ranks spend six seconds between polls, and `inside` in them. */
static void poll_in_loops(uint64_t polls, uint64_t found, double inside, uint64_t asleep)
{
    begin(2);
    for (int rank = 0; rank < 2; rank++) {
        simulate_work(run, rank, NULL, 4 * SECOND);
        simulate_calls(run, rank, "MPI_Send", RS_CATEGORY_SEND, 20, 1, US);
        simulate_work(run, rank, NULL, 6 * SECOND);
        simulate_calls(run, rank, "MPI_Test", RS_CATEGORY_POLL, 40, polls,
                       (uint64_t)(inside * SECOND))
            ->empty_polls = polls - found;
        schedule(rank, 0, 10 - asleep, asleep, 0);
    }
}

static void test_loops_of_all_ranks(void)
{
    poll_in_loops(60000, 20000, 0.001, 4);
    expect("busy_polling", "0-1", 4, "shorter sleeps");
    poll_in_loops(600, 300, 0.001, 6); /* few, but long */
    expect("busy_polling", "0-1", 6, "shorter sleeps");
    poll_in_loops(60000000, 20000, 3, 0); /* what lies between may be the work */
    expect("busy_polling", "0-1", 3, "found nothing and took up to 3.00 s");
}

static void test_the_first_rank_to_die_is_named(void)
{
    for (uint64_t later = 100 * MS; later <= SECOND; later *= 10) {
        begin(2);
        play(10);
        simulate_work(run, 0, NULL, later);
        record_of(0)->state = record_of(1)->state = RS_STATE_RUNNING;
        profile_close(profile);
        profile = simulation_end(run, -1);
        free(run);
        CHECK_EQUAL(!!strstr(profile_summary(profile), "Rank 1 ended"), later == SECOND);
    }
}

static void test_sleep_between_polls_is_no_work(void)
{
    for (uint64_t asleep = 0; asleep <= 6; asleep += 6) {
        begin(2);
        simulate_work(run, 0, NULL, 10 * SECOND);
        simulate_calls(run, 0, "MPI_Send", RS_CATEGORY_SEND, 20, 1, US);
        simulate_work(run, 1, NULL, 4 * SECOND);
        simulate_calls(run, 1, "MPI_Send", RS_CATEGORY_SEND, 20, 1, US);
        simulate_work(run, 1, NULL, 6 * SECOND);
        simulate_calls(run, 1, "MPI_Test", RS_CATEGORY_POLL, 40, 6000, MS)->empty_polls = 5999;
        schedule(1, 0, 10 - asleep, asleep, 0);
        if (asleep)
            expect("straggler", "0", 3, "against 4.00 s");
        else
            expect_none("computing");
    }
}

static void test_the_same_work_may_end_in_another_call(void)
{
    begin(2);
    simulate_work(run, 0, NULL, 10 * SECOND);
    simulate_work(run, 1, NULL, 6 * SECOND);
    simulate_handshake(run, 1, 0, 8, US);
    expect("straggler", "0", 2, "Rank 0 works for 10.0 s, against 6.00 s");
}

static void test_the_busier_roles_wait_is_the_loss(void)
{
    begin(2);
    for (int task = 0; task < 100; task++) {
        simulate_work(run, 0, NULL, 40 * MS);
        simulate_message(run, 0, 1, 8, US);
        simulate_work(run, 1, NULL, 60 * MS);
        simulate_collective(run, (struct collective){0});
    }
    sample(0, load_mesh, NULL, 4);
    sample(1, solve, NULL, 6);
    expect("late_sender", "0", 4, "the average rank of solve waits 4.00 s in MPI_Recv");
}

static void test_idle(void)
{
    begin(2);
    play(10);
    for (int rank = 0; rank < 2; rank++)
        schedule(rank, 0, 2, 8, 0);
    expect("idle", "0-1", 8, "before MPI_Allreduce at app.c:10");

    begin(2); /* one rank sleeps, and the other waits for it */
    play(4);
    schedule(0, 0, 4, 6, 0);
    expect("straggler", "0", 3, "doing without that sleep up to 6.00 s");

    begin(1); /* a helper sleeps */
    play(10);
    schedule(0, 0, 10, 0, 0);
    schedule(0, 1, 0, 10, 0);
    expect_none("100% of the core time is computing");

    begin(1); /* the main thread waits for a worker */
    play(10);
    schedule(0, 0, 0, 10, 0);
    schedule(0, 1, 10, 0, 0);
    expect_none("computing");

    begin(1); /* or for a GPU */
    play(10);
    schedule(0, 0, 2, 8, 0);
    module_named(0, "/absent/libcuda.so.1");
    expect_none("80% of the core time is blocked");

    begin(2); /* a manager sleeps while the other rank works */
    play(10);
    schedule(0, 0, 0, 10, 0);
    schedule(1, 0, 10, 0, 0);
    expect_none("Findings: none");
}

static void test_memory(void)
{
    for (uint64_t percent = 20; percent < 100; percent += 75) {
        begin(1);
        play(10);
        place(0, 1, 4, 0)[RS_USAGE_MAJOR_FAULTS] = 50000;
        schedule(0, 0, 4, 6, 0);
        allocate(0, percent);
        expect(percent > 90 ? "memory_pressure" : "idle", "0", 6, "50.0 k pages");
    }
    for (int killed = 0; killed < 2; killed++) {
        begin(1);
        play(10);
        allocate(0, 97);
        if (killed)
            record_of(0)->state = RS_STATE_RUNNING;
        expect(killed ? "memory_pressure" : "", "0", 0, killed ? "killed" : "97");
    }
}

static void test_libraries(void)
{
    begin(1);
    play(10);
    sample(0, solve, dgemm_, 5);
    expect("slow_library", "0", 4.4, "OpenBLAS");
    expect_column("function", "dgemm_");

    begin(1); /* an optimised one, on tiny matrices */
    play(10);
    sample(0, solve, dgemm_, 3);
    sample(0, dgemm_, dgemm_kernel, 7);
    expect_none("above all in dgemm_kernel");
}

/* Four threads are in a region for `parallel` seconds, and wait for a share of those. */
static void team(int cores, double parallel, double barriers, double locks)
{
    begin(1);
    play(10);
    place(0, cores, 10, 0);
    allocate(0, 1);
    uint32_t site = synthetic_site(record_of(0), "app.c", 33);
    struct rs_construct_row *row =
        synthetic_block(record_of(0), RS_BLOCK_CONSTRUCT, 0, sizeof *row);
    double all = 4 * parallel * SECOND;
    row->site = site;
    row->sums = (struct rs_construct_sums){1,
                                           4,
                                           (uint64_t)(all / 4),
                                           (uint64_t)all,
                                           (uint64_t)all,
                                           (uint64_t)(all * (1 - barriers - locks)),
                                           (uint64_t)(all * locks)};
    sample(0, solve, NULL, 10 - parallel);
}

static void test_openmp(void)
{
    team(4, 2, 0, 0);
    expect("openmp_serial", "0", 6, "above all in solve");
    team(1, 2, 0, 0); /* the threads would have no cores */
    expect_none("Findings: none");
    team(4, 10, 0.3, 0);
    expect("openmp_imbalance", "0", 3, "schedule(dynamic)");
    expect_column("site", "app.c:33");
    team(4, 10, 0, 0.5);
    expect("openmp_imbalance", "0", 5, "in place of the lock");
    team(4, 2, 0, 0);
    struct rs_construct_row *lone =
        synthetic_block(record_of(0), RS_BLOCK_CONSTRUCT, 0, sizeof *lone);
    lone->site = synthetic_site(record_of(0), "app.c", 44);
    lone->sums =
        (struct rs_construct_sums){1, 1, 8 * SECOND, 8 * SECOND, 8 * SECOND, 8 * SECOND, 0};
    expect("openmp_serial", "0", 6, "why it gets one thread");
    expect_column("site", "app.c:44");
    team(4, 9, 0.05, 0);
    expect_none("Findings: none");
}

int main(void)
{
    test_a_shortage_of_cpus();
    test_sleep_between_polls_is_no_work();
    test_the_same_work_may_end_in_another_call();
    test_the_busier_roles_wait_is_the_loss();
    test_idle();
    test_memory();
    test_the_launcher_is_no_other_work();
    test_yielding_threads_do_no_work();
    test_loops_of_all_ranks();
    test_the_first_rank_to_die_is_named();
    test_libraries();
    test_openmp();
    begin(1);
    simulate_work(run, 0, NULL, 100 * MS);
    expect_none("too short to judge");
    profile_close(profile);
    return 0;
}

/* The estimates of waiting, against simulated programs that know the truth. */
#include "test/analysis/near.h"
#include "test/analysis/simulation.h"

static struct simulation *run;
static struct profile *profile;

static void begin(int ranks, uint64_t seed)
{
    if (profile)
        profile_close(profile);
    profile = NULL;
    free(run);
    run = ranks ? simulation_begin(ranks, seed) : NULL;
}

/* Every rank's estimate is within `share` of its true waiting, or of the job's mean. */
static void end_and_compare(double share)
{
    profile = simulation_end(run, -1);
    double mean = 0;
    for (int rank = 0; rank < run->size; rank++)
        mean += (double)run->ranks[rank].waited * 1e-9 / run->size;
    for (int rank = 0; rank < run->size; rank++) {
        double truth = (double)run->ranks[rank].waited * 1e-9;
        CHECK_NEAR(profile_number(profile, "ranks", "wait_time", (size_t)rank), truth,
                   share * fmax(truth, mean) + 1e-6);
    }
}

static size_t wait_row(int rank, const char *site)
{
    size_t row = 0;
    while (profile_number(profile, "waits", "rank", row) != rank ||
           strcmp(profile_text(profile, "waits", "site", row), site) != 0)
        row++;
    return row;
}

#define WAIT_TEXT(rank, site, column) profile_text(profile, "waits", column, wait_row(rank, site))
#define WAIT_NUMBER(rank, site, column) \
    profile_number(profile, "waits", column, wait_row(rank, site))

static void work_all(const char *region, uint64_t ticks, int late, uint64_t delay)
{
    for (int rank = 0; rank < run->size; rank++)
        simulate_work(run, rank, region, ticks + (rank == late ? delay : 0));
}

static void send_all(int line)
{
    for (int rank = 0; rank < run->size; rank++)
        simulate_calls(run, rank, "MPI_Isend", RS_CATEGORY_SEND, line, 1, US);
}

static void test_each_site_names_its_own_late_rank_and_region(void)
{
    for (int steps = 50; steps <= 5000; steps *= 100) {
        begin(4, 1);
        for (int step = 0; step < steps; step++) {
            work_all("big", 9 * MS + simulation_random(run, MS), -1, 0);
            work_all("first", MS, 2, 3 * MS);
            simulate_collective(run, (struct collective){.line = 10});
            work_all("second", MS, 2, MS);
            simulate_collective(run, (struct collective){.line = 11});
            work_all("third", MS, 1, 2 * MS);
            simulate_collective(run, (struct collective){.line = 12});
        }
        end_and_compare(1e-4);
        CHECK_TEXT(WAIT_TEXT(0, "app.c:10", "kind"), "collective");
        CHECK_TEXT(WAIT_TEXT(0, "app.c:10", "quality"), steps == 50 ? "estimated" : "sampled");
        CHECK_EQUAL(WAIT_NUMBER(0, "app.c:10", "late_rank"), 2);
        CHECK_EQUAL(WAIT_NUMBER(2, "app.c:10", "late_rank"), -1);
        CHECK_EQUAL(WAIT_NUMBER(2, "app.c:12", "late_rank"), 1);
        CHECK_TEXT(WAIT_TEXT(0, "app.c:10", "late_region"), "first");
        CHECK_TEXT(WAIT_TEXT(0, "app.c:11", "late_region"), "second");
        CHECK_TEXT(WAIT_TEXT(0, "app.c:12", "late_region"), "third");
    }
}

static void test_the_late_rank_changes_from_step_to_step(void)
{
    begin(5, 2);
    for (int step = 0; step < 2000; step++) {
        work_all("uneven", MS, step % 5, 4 * MS);
        work_all("even", 6 * MS, -1, 0);
        simulate_collective(run, (struct collective){0});
    }
    end_and_compare(1e-4);
    CHECK_TEXT(WAIT_TEXT(3, "app.c:10", "late_region"), "uneven");
}

static void test_work_that_ran_once_does_not_explain_a_recurring_delay(void)
{
    for (int steps = 50; steps <= 5000; steps *= 100) {
        begin(2, 13);
        work_all("read", 0, 0, 6 * MS * (uint64_t)steps);
        simulate_collective(run, (struct collective){.line = 9, .flow = FROM_ROOT});
        for (int step = 0; step < steps; step++) {
            work_all("solve", 10 * MS, step % 2, 20 * MS);
            simulate_collective(run, (struct collective){0});
        }
        end_and_compare(1e-4);
        CHECK_TEXT(WAIT_TEXT(1, "app.c:9", "late_region"), "read");
        CHECK_TEXT(WAIT_TEXT(1, "app.c:10", "late_region"), "solve");
        CHECK_TEXT(WAIT_TEXT(1, "app.c:10", "late_site"), "app.c:10");
    }
}

static void test_a_loop_explains_the_wait_after_it_but_not_one_at_start_up(void)
{
    begin(3, 14);
    work_all(NULL, 0, 1, 2 * MS);
    simulate_collective(run, (struct collective){.line = 9});
    for (int step = 0; step < 300; step++) {
        work_all("solve", MS, 1, 2 * MS);
        send_all(7);
    }
    simulate_collective(run, (struct collective){0});
    end_and_compare(1e-4);
    CHECK_TEXT(WAIT_TEXT(0, "app.c:9", "late_region"), "");
    CHECK_TEXT(WAIT_TEXT(0, "app.c:9", "late_site"), "app.c:9");
    CHECK_TEXT(WAIT_TEXT(0, "app.c:10", "late_region"), "solve");
    CHECK_TEXT(WAIT_TEXT(0, "app.c:10", "late_site"), "app.c:7");
}

static void test_without_regions_the_site_that_ends_the_work_is_named(void)
{
    for (int rotating = 0; rotating < 2; rotating++) {
        begin(3, 3);
        for (int step = 0; step < 300; step++) {
            work_all(NULL, MS, rotating ? step % 3 : 1, 2 * MS);
            send_all(7);
            simulate_collective(run, (struct collective){0});
        }
        end_and_compare(1e-4);
        CHECK_TEXT(WAIT_TEXT(0, "app.c:10", "late_region"), "");
        CHECK_TEXT(WAIT_TEXT(0, "app.c:10", "late_site"), "app.c:7");
    }
}

static void test_one_huge_wait_counts_once_whether_sampled_or_not(void)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        begin(3, seed);
        for (int step = 0; step < 300; step++) {
            work_all("work", MS, step == 77 ? 1 : -1, 5000 * MS);
            simulate_collective(run, (struct collective){0});
        }
        end_and_compare(1e-4);
        CHECK_EQUAL(WAIT_NUMBER(2, "app.c:10", "late_rank"), 1);
        CHECK_TEXT(WAIT_TEXT(2, "app.c:10", "late_region"), "work");
    }
}

static void test_rare_large_transfers_are_not_waiting(void)
{
    begin(2, 4);
    for (int step = 0; step < 20000; step++) {
        uint64_t bytes = step % 5000 ? 8 : 100000000;
        work_all(NULL, 100 * US, 0, 50 * US);
        simulate_collective(run, (struct collective){.bytes = bytes, .transfer = 4096 + bytes});
    }
    end_and_compare(0.001);
}

static void test_a_broadcast_waits_only_for_its_root(void)
{
    begin(4, 5);
    for (int step = 0; step < 400; step++) {
        work_all("read", 0, 1, 2 * MS);
        simulate_work(run, 3, "dawdle", 3 * MS);
        simulate_collective(
            run, (struct collective){
                     .function = "MPI_Bcast", .flow = FROM_ROOT, .root = 1, .root_line = 9});
        simulate_collective(run, (struct collective){.line = 11});
    }
    end_and_compare(1e-4);
    CHECK_EQUAL(WAIT_NUMBER(0, "app.c:10", "late_rank"), 1);
    CHECK_TEXT(WAIT_TEXT(0, "app.c:10", "late_region"), "read");
    CHECK_NEAR(WAIT_NUMBER(1, "app.c:9", "wait_time"), 0, 1e-6);
    CHECK_NEAR(WAIT_NUMBER(3, "app.c:10", "wait_time"), 0, 1e-6);
}

static void test_a_reduction_blames_the_late_leaf_not_the_quickest(void)
{
    begin(4, 6);
    for (int step = 0; step < 400; step++) {
        work_all("work", MS, 2, 2 * MS);
        simulate_collective(run, (struct collective){.function = "MPI_Reduce", .flow = TO_ROOT});
    }
    end_and_compare(1e-4);
    CHECK_EQUAL(WAIT_NUMBER(0, "app.c:10", "late_rank"), 2);
}

static void test_communicators_are_compared_apart(void)
{
    begin(6, 7);
    for (int step = 0; step < 500; step++) {
        work_all("work", MS, 4, MS);
        simulate_collective(run, (struct collective){.members = 3, .transfer = 5 * US});
        simulate_collective(run, (struct collective){.first = 3, .members = 3, .transfer = MS});
    }
    end_and_compare(1e-3);
    CHECK_EQUAL(WAIT_NUMBER(5, "app.c:10", "late_rank"), 4);
    CHECK_EQUAL(WAIT_NUMBER(1, "app.c:10", "late_rank"), -1);
}

static void test_the_fewer_samples_of_a_large_job_still_agree(void)
{
    begin(4, 12);
    for (int step = 0; step < 1000; step++) {
        work_all("work", MS, step % 4, MS);
        simulate_collective(run, (struct collective){.root_line = 9, .flow = TO_ROOT});
        simulate_collective(run, (struct collective){.line = 11});
    }
    for (int rank = 0; rank < 4; rank++)
        run->ranks[rank].record->world_size = 1000000;
    end_and_compare(1e-4);
}

static void test_missing_ranks_are_admitted(void)
{
    for (int ranks = 2; ranks <= 3; ranks++) {
        begin(ranks, 8);
        for (int step = 0; step < 10; step++) {
            work_all("work", MS, 1, MS);
            simulate_collective(run, (struct collective){0});
        }
        profile = simulation_end(run, ranks - 1);
        CHECK_TEXT(WAIT_TEXT(0, "app.c:10", "quality"), ranks == 2 ? "unavailable" : "partial");
        CHECK_EQUAL(!!isnan(profile_number(profile, "ranks", "wait_time", 0)), ranks == 2);
        CHECK_EQUAL(!!isnan(WAIT_NUMBER(0, "app.c:10", "wait_time")), ranks == 2);
    }
}

static void test_collectives_without_samples_are_unknown_however_short(void)
{
    begin(2, 0);
    work_all("work", 1000 * MS, -1, 0);
    for (int rank = 0; rank < 2; rank++)
        simulate_calls(run, rank, "upc_barrier", RS_CATEGORY_COLLECTIVE, 10, 1, US);
    profile = simulation_end(run, -1);
    CHECK(isnan(profile_number(profile, "ranks", "wait_time", 0)));
}

static void test_a_sender_that_is_always_late(void)
{
    for (uint64_t bytes = 8; bytes <= 8000000; bytes *= 1000) {
        begin(2, 9);
        for (int step = 0; step < 200; step++) {
            work_all("produce", MS, 0, 5 * MS);
            simulate_message(run, 0, 1, bytes, US + bytes / 5);
        }
        end_and_compare(0.01);
        CHECK_TEXT(WAIT_TEXT(1, "app.c:21", "kind"), "late_sender");
        CHECK_EQUAL(WAIT_NUMBER(1, "app.c:21", "late_rank"), 0);
        CHECK_TEXT(WAIT_TEXT(1, "app.c:21", "late_region"), "produce");
    }
}

static void test_a_send_waits_for_a_late_receiver(void)
{
    begin(2, 11);
    for (int step = 0; step < 400; step++) {
        work_all("consume", MS, 1, MS);
        simulate_handshake(run, 0, 1, 100000, 20 * US);
    }
    end_and_compare(1e-4);
    CHECK_TEXT(WAIT_TEXT(0, "app.c:22", "kind"), "late_receiver");
    CHECK_EQUAL(WAIT_NUMBER(0, "app.c:22", "late_rank"), 1);
    CHECK_TEXT(WAIT_TEXT(0, "app.c:22", "late_region"), "consume");
}

static void test_the_network_and_large_messages_are_not_lateness(void)
{
    begin(6, 10);
    simulate_host(run, 5, 1);
    for (int step = 0; step < 200; step++) {
        simulate_message(run, 0, 1, 100000, 10 * US);
        simulate_message(run, 2, 3, 900000, 400 * US);
        simulate_message(run, 4, 5, 100000, 600 * US);
    }
    end_and_compare(0);
}

#define RANK_QUALITY(rank) profile_text(profile, "ranks", "wait_quality", rank)

static struct rs_call_row *wait_all(int rank, uint64_t wait, struct rs_wait_sample sample)
{
    return simulate_sampled(run, rank, "MPI_Waitall", RS_CATEGORY_WAIT, 30, wait, sample);
}

static void test_a_wait_for_sends_has_a_late_receiver(void)
{
    begin(2, 15);
    for (int step = 0; step < 300; step++) {
        work_all("consume", MS, 1, 5 * MS);
        wait_all(0, 5 * MS,
                 (struct rs_wait_sample){
                     .ticks = 20 * US, .bytes = 80000, .awaits = RS_AWAITS_RECEIVER, .peer = 1});
    }
    end_and_compare(0.02);
    CHECK_TEXT(WAIT_TEXT(0, "app.c:30", "kind"), "late_receiver");
    CHECK_TEXT(WAIT_TEXT(0, "app.c:30", "late_region"), "consume");
    CHECK_EQUAL(WAIT_NUMBER(0, "app.c:30", "samples"), RS_WAIT_SAMPLES_PER_SITE);
    CHECK_EQUAL(WAIT_NUMBER(0, "app.c:30", "relayed"), 0);
    CHECK_TEXT(RANK_QUALITY(0), "estimated");
}

static void test_of_several_peers_the_late_one_is_named_or_nobody(void)
{
    enum { UNTOLD, SENDER_WORKS, RECEIVER_WORKS, NEITHER_WORKS, CASES };
    static const int blamed[CASES] = {-1, 1, 2, -1};
    for (int kind = 0; kind < CASES; kind++) {
        begin(3, 16);
        for (int step = 0; step < 50; step++) {
            work_all("work", MS, kind == UNTOLD ? 2 : blamed[kind], 5 * MS);
            wait_all(0, 5 * MS,
                     (struct rs_wait_sample){.ticks = US,
                                             .awaits = kind == UNTOLD ? 0 : RS_AWAITS_EITHER,
                                             .among_others = kind == UNTOLD,
                                             .peer = 1,
                                             .receiver = 2});
        }
        end_and_compare(0.01);
        CHECK_EQUAL(WAIT_NUMBER(0, "app.c:30", "late_rank"), blamed[kind]);
    }
}

static void test_a_long_wait_that_was_not_sampled_is_not_pinned_on_some_peer(void)
{
    begin(3, 17);
    struct rs_call_row *row = NULL;
    for (int step = 0; step < 1000; step++)
        row = wait_all(0, 0, (struct rs_wait_sample){.ticks = US, .peer = 1 + step % 2});
    simulate_calls(run, 0, "MPI_Waitall", RS_CATEGORY_WAIT, 30, 1, 1000 * MS);
    run->ranks[0].waited = row->max;
    work_all("work", MS, -1, 0);
    end_and_compare(0.01);
    CHECK_EQUAL(WAIT_NUMBER(0, "app.c:30", "late_rank"), -1);
}

static void test_a_delay_that_is_passed_on_says_so(void)
{
    begin(3, 18);
    for (int step = 0; step < 100; step++) {
        work_all("work", MS, 0, 5 * MS);
        simulate_message(run, 0, 1, 8, US);
        simulate_message(run, 1, 2, 8, US);
    }
    end_and_compare(0.01);
    CHECK_EQUAL(WAIT_NUMBER(1, "app.c:21", "relayed"), 0);
    CHECK_EQUAL(WAIT_NUMBER(2, "app.c:21", "relayed"), 1);
    CHECK_TEXT(WAIT_TEXT(2, "app.c:21", "late_region"), "");
}

static void test_regions_that_cost_alike_go_to_the_calls_that_follow_them(void)
{
    begin(2, 19);
    for (int step = 0; step < 40; step++) {
        work_all("every", 0, 1, 30 * MS + simulation_random(run, 100 * US));
        simulate_work(run, 0, NULL, 2 * MS);
        simulate_collective(run, (struct collective){.line = 10});
        work_all("some", US, step % 4 ? -1 : 1, 112 * MS);
        simulate_collective(run, (struct collective){.line = 11});
    }
    end_and_compare(1e-4);
    CHECK_TEXT(WAIT_TEXT(0, "app.c:10", "late_region"), "every");
    CHECK_TEXT(WAIT_TEXT(0, "app.c:11", "late_region"), "some");
}

/* The work before a loop is no part of it, but the time between its polls may be waiting too. */
static void test_a_loop_of_polls_waits(void)
{
    enum { POLLS = 50000 };
    for (uint64_t gap = 0; gap <= 100; gap += 100) {
        begin(2, 20);
        for (int step = 0; step < 200; step++) {
            work_all("work", 20 * MS, 1, 5 * MS + POLLS * gap);
            simulate_work(run, 0, NULL, POLLS * gap);
            struct rs_call_row *row =
                simulate_sampled(run, 0, "MPI_Test", RS_CATEGORY_POLL, 31, 5 * MS,
                                 (struct rs_wait_sample){.ticks = US, .bytes = 8, .peer = 1});
            row->count += POLLS;
            row->empty_polls += POLLS;
            row->ticks_before_loops += 20 * MS;
        }
        end_and_compare(0.01);
        CHECK_EQUAL(WAIT_NUMBER(0, "app.c:31", "late_rank"), 1);
        CHECK_NEAR(WAIT_NUMBER(0, "app.c:31", "missed_time"), 200e-9 * POLLS * (double)gap, 0.01);
        CHECK_TEXT(RANK_QUALITY(0), gap ? "partial" : "estimated");
    }
}

static void test_a_lock_is_waited_for_but_its_holder_is_unknown(void)
{
    begin(3, 21);
    for (int step = 0; step < 300; step++) {
        work_all("work", MS, -1, 0);
        simulate_sampled(
            run, 0, "MPI_Win_lock", RS_CATEGORY_ONE_SIDED, 32, step % 2 * 4 * MS,
            (struct rs_wait_sample){
                .ticks = US, .awaits = RS_AWAITS_WINDOW, .among_others = 1, .peer = 1});
    }
    end_and_compare(0.01);
    CHECK_TEXT(WAIT_TEXT(0, "app.c:32", "kind"), "one_sided");
    CHECK_EQUAL(WAIT_NUMBER(0, "app.c:32", "late_rank"), -1);
}

static void test_a_rank_that_writes_for_the_others_does_not_wait_for_them(void)
{
    for (uint64_t delay = 0; delay <= 3 * MS; delay += 3 * MS) {
        begin(3, 22);
        for (int step = 0; step < 300; step++) {
            work_all("work", MS, 2, delay);
            simulate_collective(run, (struct collective){.function = "MPI_File_write_all",
                                                         .is_file_call = true,
                                                         .bytes = 1000000,
                                                         .root_transfer = 10 * MS});
            simulate_collective(run, (struct collective){.line = 11});
        }
        end_and_compare(1e-3);
        CHECK_EQUAL(WAIT_NUMBER(0, "app.c:10", "late_rank"), delay ? 2 : -1);
        CHECK_TEXT(RANK_QUALITY(0), "estimated");
    }
}

static void test_what_has_no_estimate_makes_a_lower_bound(void)
{
    enum { UNKNOWN_REQUESTS, SMALL_SENDS, SLIGHTLY_LATE, CASES };
    for (int kind = 0; kind < CASES; kind++) {
        begin(2, 23);
        for (int step = 0; step < 100; step++) {
            work_all("work", 10 * US, 1, 10 * US);
            simulate_collective(run, (struct collective){0});
            if (kind == UNKNOWN_REQUESTS)
                wait_all(0, 0, (struct rs_wait_sample){.ticks = MS, .awaits = RS_AWAITS_UNKNOWN});
            else if (kind == SMALL_SENDS)
                simulate_calls(run, 0, "MPI_Send", RS_CATEGORY_SEND, 30, 1, MS);
            else
                wait_all(0, 15 * US, (struct rs_wait_sample){.ticks = US, .peer = 1});
        }
        profile = simulation_end(run, -1);
        CHECK_TEXT(WAIT_TEXT(0, "app.c:30", "quality"),
                   kind == SMALL_SENDS ? "unavailable" : "partial");
        CHECK_TEXT(RANK_QUALITY(0), "partial");
        CHECK(!isnan(profile_number(profile, "ranks", "wait_time", 0)));
        CHECK(strstr(profile_summary(profile), "Waiting for late ranks is at least"));
    }
}

static void test_waiting_that_a_slow_transfer_would_explain_is_marked(void)
{
    begin(2, 24);
    simulate_host(run, 1, 1);
    for (int step = 0; step < 100; step++) {
        work_all("work", MS, -1, 0);
        simulate_message(run, 0, 1, 1000000, step % 10 ? 5 * MS : 200 * US);
    }
    profile = simulation_end(run, -1);
    CHECK_TEXT(WAIT_TEXT(1, "app.c:21", "quality"), "overrated");
    CHECK_TEXT(RANK_QUALITY(1), "estimated,overrated");
    CHECK(strstr(profile_summary(profile), "may be too high"));
}

/* Beside a main thread that only sets up, the same thread is no listener but an idle worker. */
static void test_a_thread_that_only_listens_says_nothing_of_its_rank(void)
{
    for (int steps = 1; steps <= 20; steps += 19) {
        begin(2, 25);
        for (int step = 0; step < steps; step++) {
            work_all(NULL, 1000 * MS / (uint64_t)steps, -1, 0);
            simulate_collective(run, (struct collective){0});
        }
        struct rs_record_header *record = run->ranks[1].record;
        synthetic_call(record, 1, synthetic_function(record, "MPI_Recv", RS_CATEGORY_RECEIVE),
                       synthetic_site(record, "app.c", 40), 0, 3, 1000 * MS);
        profile = simulation_end(run, -1);
        CHECK_NEAR(profile_number(profile, "ranks", "thread_mpi_time", 1), steps == 1, 0.01);
        CHECK_NEAR(profile_number(profile, "efficiency", "load_balance", 0), steps == 1 ? 0.5 : 1,
                   0.01);
    }
}

/* Any mix of collectives and messages, with transfers that jitter by a third. */
static void test_random_programs(void)
{
    static const char *const regions[] = {NULL, "a", "b"};
    for (uint64_t seed = 0; seed < 25; seed++) {
        begin(2 + (int)seed % 7, seed);
        uint64_t size = (uint64_t)run->size, shapes = simulation_random(run, UINT64_MAX);
        for (uint64_t step = 20 + simulation_random(run, 1500); step > 0; step--) {
            uint64_t phase = step % 4, shape = shapes >> 8 * phase & 0xff;
            for (int rank = 0; rank < run->size; rank++)
                simulate_work(run, rank, regions[shape % 3], simulation_random(run, 2 * MS));
            uint64_t bytes = UINT64_C(8) << shape % 14;
            uint64_t transfer = (10 * US + bytes / 2) * (90 + simulation_random(run, 30)) / 100;
            int root = (int)simulation_random(run, size);
            if (shape % 4 == 3)
                simulate_message(run, root, (root + 1) % run->size, bytes, transfer);
            else
                simulate_collective(run, (struct collective){.line = 10 + (uint32_t)phase,
                                                             .flow = shape % 4,
                                                             .root = root,
                                                             .bytes = bytes,
                                                             .transfer = transfer});
        }
        end_and_compare(0.03);
        for (size_t row = 0; row < profile_rows(profile, "waits"); row++) {
            double wait = profile_number(profile, "waits", "wait_time", row);
            CHECK(wait >= 0 && wait <= profile_number(profile, "waits", "time", row) + 1e-6);
            CHECK(profile_number(profile, "waits", "late_rank", row) !=
                  profile_number(profile, "waits", "rank", row));
        }
    }
}

int main(void)
{
    test_each_site_names_its_own_late_rank_and_region();
    test_the_late_rank_changes_from_step_to_step();
    test_work_that_ran_once_does_not_explain_a_recurring_delay();
    test_a_loop_explains_the_wait_after_it_but_not_one_at_start_up();
    test_without_regions_the_site_that_ends_the_work_is_named();
    test_one_huge_wait_counts_once_whether_sampled_or_not();
    test_rare_large_transfers_are_not_waiting();
    test_a_broadcast_waits_only_for_its_root();
    test_a_reduction_blames_the_late_leaf_not_the_quickest();
    test_communicators_are_compared_apart();
    test_the_fewer_samples_of_a_large_job_still_agree();
    test_missing_ranks_are_admitted();
    test_collectives_without_samples_are_unknown_however_short();
    test_a_sender_that_is_always_late();
    test_a_send_waits_for_a_late_receiver();
    test_the_network_and_large_messages_are_not_lateness();
    test_a_wait_for_sends_has_a_late_receiver();
    test_of_several_peers_the_late_one_is_named_or_nobody();
    test_a_long_wait_that_was_not_sampled_is_not_pinned_on_some_peer();
    test_a_delay_that_is_passed_on_says_so();
    test_regions_that_cost_alike_go_to_the_calls_that_follow_them();
    test_a_loop_of_polls_waits();
    test_a_lock_is_waited_for_but_its_holder_is_unknown();
    test_a_rank_that_writes_for_the_others_does_not_wait_for_them();
    test_what_has_no_estimate_makes_a_lower_bound();
    test_waiting_that_a_slow_transfer_would_explain_is_marked();
    test_a_thread_that_only_listens_says_nothing_of_its_rank();
    test_random_programs();
    begin(0, 0);
    return 0;
}

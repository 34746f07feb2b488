/* Each planted cause gives its one finding, and its healthy twin gives none. */
#include "test/analysis/near.h"
#include "test/analysis/simulation.h"

struct expected {
    const char *kind, *ranks;
    double seconds;
    const char *region, *site, *words;
};

static void check_summary(struct profile *profile)
{
    for (const char *line = profile_summary(profile); *line; line += strcspn(line, "\n") + 1) {
        if (!strchr(line, '/')) /* a file's path is left whole */
            CHECK(strcspn(line, "\n") <= 100);
    }
    CHECK(!strchr(profile_summary(profile), '\033'));
}

static struct profile *end(struct simulation *run, size_t findings)
{
    struct profile *profile = simulation_end(run, -1);
    free(run);
    if (profile_rows(profile, "findings") != findings || getenv("SHOW"))
        fputs(profile_summary(profile), stderr);
    CHECK_EQUAL(profile_rows(profile, "findings"), findings);
    check_summary(profile);
    return profile;
}

static void check_finding(struct profile *profile, size_t row, struct expected expected)
{
    CHECK_TEXT(profile_text(profile, "findings", "kind", row), expected.kind);
    CHECK_TEXT(profile_text(profile, "findings", "ranks", row), expected.ranks);
    CHECK_NEAR(profile_number(profile, "findings", "seconds", row), expected.seconds,
               0.02 * expected.seconds + 0.005);
    CHECK_TEXT(profile_text(profile, "findings", "region", row), expected.region);
    CHECK_TEXT(profile_text(profile, "findings", "site", row), expected.site);
    const char *text = profile_text(profile, "findings", "text", row);
    CHECK(strstr(text, expected.site) && strstr(text, expected.words) && strstr(text, " Try "));
}

/* The program is played with and without its fault. */
static void check_twins(void (*program)(struct simulation *, bool), int ranks,
                        struct expected expected)
{
    for (int faulty = 0; faulty < 2; faulty++) {
        struct simulation *run = simulation_begin(ranks, 1);
        program(run, faulty);
        struct profile *profile = end(run, (size_t)faulty);
        if (faulty)
            check_finding(profile, 0, expected);
        profile_close(profile);
    }
}

/* 1000 steps, in which the ranks from first to last take `extra` more than a noisy millisecond. */
static void steps(struct simulation *run, const char *region, int first, int last, uint64_t extra)
{
    for (int step = 0; step < 1000; step++) {
        for (int rank = 0; rank < run->size; rank++)
            simulate_work(run, rank, region,
                          990 * US + simulation_random(run, 20 * US) +
                              (rank >= first && rank <= last ? extra : 0));
        simulate_collective(run, (struct collective){0});
    }
}

static void straggler(struct simulation *run, bool faulty)
{
    steps(run, "solve\033[2J", 2, 2, faulty ? 2 * MS : 0);
}

static void straggler_without_regions(struct simulation *run, bool faulty)
{
    steps(run, NULL, 0, 0, faulty ? 2 * MS : 0);
}

/* The twin is as uneven, but too short to tell that from a core's passing slowness. */
static void slow_everywhere(struct simulation *run, bool faulty)
{
    static char names[40][8];
    for (int i = 0; i < 40; i++) {
        snprintf(names[i], sizeof *names, "r%d", i);
        for (int rank = 0; rank < run->size; rank++)
            simulate_work(run, rank, names[i],
                          (i ? 100 : 101) * MS * (faulty ? 2 : 1) * (rank == 1 ? 12 : 10) / 10);
    }
    simulate_collective(run, (struct collective){0});
}

static void slow_node(struct simulation *run, bool faulty)
{
    for (int rank = 0; rank < run->size; rank++)
        simulate_host(run, rank, rank / 4);
    steps(run, "solve", 4, 7, faulty ? MS : 0);
}

static void uneven_region(struct simulation *run, bool faulty)
{
    steps(run, "even", 0, 0, 0);
    steps(run, "physics", 2, 4, faulty ? 4 * MS : 0);
}

static void idle_manager(struct simulation *run, bool faulty)
{
    for (int rank = faulty; rank < run->size; rank++)
        simulate_work(run, rank, "task", 2001 * MS);
    simulate_collective(run, (struct collective){0});
}

static void moving_imbalance(struct simulation *run, bool faulty)
{
    for (int step = 0; step < 120; step++) {
        for (int rank = 0; rank < run->size; rank++)
            simulate_work(run, rank, "refine", rank == step % 4 && faulty ? 30 * MS : 10 * MS);
        simulate_collective(run, (struct collective){0});
    }
}

static void serial_phase(struct simulation *run, bool faulty)
{
    for (int rank = 0; rank < (faulty ? 1 : run->size); rank++)
        simulate_work(run, rank, "read", 2000 * MS);
    simulate_collective(run, (struct collective){"MPI_Bcast", 5, .flow = FROM_ROOT});
    steps(run, "solve", 0, 0, 0);
}

/* The twin's ranks do different things at the same time, which is no imbalance. */
static void taking_turns(struct simulation *run, bool faulty)
{
    for (int step = 0; step < 100; step++) {
        simulate_work(run, 0, faulty ? "both" : "ocean", 10 * MS);
        if (faulty)
            simulate_message(run, 0, 1, 8, US);
        simulate_work(run, 1, faulty ? "both" : "atmosphere", 10 * MS);
        simulate_message(run, 1, 0, 8, US);
    }
}

static void late_in_turn(struct simulation *run, bool faulty)
{
    for (int step = 0; step < 100; step++) {
        simulate_work(run, step % 2, "work", 10 * MS);
        simulate_work(run, 1 - step % 2, "work", faulty ? 30 * MS : 10 * MS);
        simulate_handshake(run, step % 2, 1 - step % 2, 8, US);
    }
}

static void flood(struct simulation *run, bool faulty)
{
    for (int rank = 0; rank < run->size; rank++) {
        simulate_work(run, rank, NULL, 1000 * MS);
        simulate_calls(run, rank, "MPI_Send", RS_CATEGORY_SEND, 30, faulty ? 1000000 : 10,
                       1000 * MS)
            ->bytes_sent = 8000000;
    }
}

static void barriers(struct simulation *run, bool faulty)
{
    for (int rank = 0; rank < run->size; rank++) {
        simulate_work(run, rank, NULL, 1000 * MS);
        simulate_calls(run, rank, "MPI_Barrier", RS_CATEGORY_COLLECTIVE, 30, faulty ? 1000000 : 10,
                       faulty ? 1000 * MS : MS);
    }
}

static void poll(struct simulation *run, int rank, uint64_t ticks)
{
    simulate_calls(run, rank, "MPI_Iprobe", RS_CATEGORY_POLL, 40, ticks / 100, ticks)->empty_polls =
        ticks / 100;
}

static void polling(struct simulation *run, bool faulty)
{
    for (int rank = 0; rank < run->size; rank++) {
        simulate_work(run, rank, NULL, 5000 * MS);
        poll(run, rank, faulty ? 2000 * MS : 20 * MS);
    }
}

static void write_file(struct simulation *run, int rank, const char *function, uint64_t bytes)
{
    simulate_calls(run, rank, function, RS_CATEGORY_FILE, 50, 1000, 2000 * MS)->bytes_sent = bytes;
}

static void one_rank_writes(struct simulation *run, bool faulty)
{
    if (faulty)
        write_file(run, 0, "MPI_File_write_at", 8000);
    steps(run, "solve", 0, 0, 0);
}

static void one_rank_writes_fast(struct simulation *run, bool faulty)
{
    for (int rank = 0; rank < (faulty ? 1 : run->size); rank++)
        write_file(run, rank, "MPI_File_write_at", 4000000000);
    steps(run, "solve", 0, 0, 0);
}

static void all_ranks_write(struct simulation *run, bool faulty)
{
    for (int rank = 0; rank < run->size; rank++)
        write_file(run, rank, "MPI_File_write_all", faulty ? 200000000 : 4000000000);
}

/* Ranks are in groups of four, `stride` apart, that exchange among themselves. */
static void exchange_in_groups(struct simulation *run, int stride)
{
    for (int rank = 0; rank < run->size; rank++) {
        struct rs_call_row *call =
            simulate_calls(run, rank, "MPI_Send", RS_CATEGORY_SEND, 20, 300, 1000 * MS);
        call->bytes_sent = 3000000000;
        int leader = rank - rank / stride % 4 * stride;
        for (int peer = leader; peer < leader + 4 * stride; peer += stride) {
            if (peer != rank)
                synthetic_pair(run->ranks[rank].record, peer, 100, 1000000000);
        }
    }
}

static void dealt_out(struct simulation *run, bool faulty)
{
    for (int rank = 0; rank < run->size; rank++)
        simulate_host(run, rank, faulty ? rank % 4 : rank / 4);
    exchange_in_groups(run, 1);
}

static void in_blocks(struct simulation *run, bool faulty)
{
    for (int rank = 0; rank < run->size; rank++)
        simulate_host(run, rank, faulty ? rank / 4 : rank % 4);
    exchange_in_groups(run, 4);
}

static void test_an_order_that_no_flag_gives(void)
{
    struct simulation *run = simulation_begin(64, 1);
    for (int rank = 0; rank < 64; rank++)
        simulate_host(run, rank, rank / 4);
    exchange_in_groups(run, 4);
    struct profile *profile = end(run, 1);
    check_finding(profile, 0,
                  (struct expected){"rank_order", "0-63", 0.75, "", "app.c:20", "table"});
    for (size_t rank = 0; rank < 64; rank++) {
        for (size_t other = 0; other < 64; other++) {
            bool together = strcmp(profile_text(profile, "rank_order", "host", rank),
                                   profile_text(profile, "rank_order", "host", other)) == 0;
            CHECK_EQUAL(together, rank % 4 == other % 4 && rank / 16 == other / 16);
        }
    }
    profile_close(profile);
}

static void test_two_causes_are_ranked_by_cost(void)
{
    struct simulation *run = simulation_begin(4, 1);
    steps(run, "minor", 1, 1, MS);
    steps(run, "major", 3, 3, 2 * MS);
    struct profile *profile = end(run, 2);
    CHECK_TEXT(profile_text(profile, "findings", "region", 0), "major");
    CHECK_TEXT(profile_text(profile, "findings", "region", 1), "minor");
    CHECK_TEXT(profile_text(profile, "findings", "site", 1), "app.c:10");
    const char *summary = profile_summary(profile);
    CHECK(strstr(summary, "Waiting for late ranks is an estimated 44.8% of the run"));
    CHECK(strstr(summary, "Parallel efficiency") < strstr(summary, "\"major\""));
    CHECK(strstr(summary, "\"major\"") < strstr(summary, "\"minor\""));
    profile_close(profile);
}

static void test_polling_for_a_late_rank_comes_after_it(void)
{
    struct simulation *run = simulation_begin(2, 1);
    simulate_work(run, 0, "work", 1000 * MS);
    simulate_work(run, 1, "work", 3000 * MS);
    simulate_calls(run, 0, "MPI_Irecv", RS_CATEGORY_RECEIVE, 20, 1, US);
    simulate_calls(run, 1, "MPI_Send", RS_CATEGORY_SEND, 20, 1, US);
    simulate_calls(run, 1, "MPI_Wait", RS_CATEGORY_WAIT, 20, 1, US);
    simulate_work(run, 0, NULL, 500 * MS); /* between the polls */
    poll(run, 0, 1500 * MS);
    struct profile *profile = end(run, 1);
    check_finding(profile, 0,
                  (struct expected){"straggler", "1", 1, "work", "app.c:20", "before MPI_Send"});
    profile_close(profile);
}

static struct profile *hang(int dead_rank)
{
    struct simulation *run = simulation_begin(3, 1);
    steps(run, "solve", 0, 0, 0);
    for (int rank = 0; rank < 3; rank++) {
        struct simulated_rank *self = &run->ranks[rank];
        self->record->state = RS_STATE_RUNNING;
        if (rank == dead_rank)
            continue;
        struct rs_thread_row *thread = synthetic_thread(self->record, 0);
        const struct rs_call_row *call =
            rank == 1 ? simulate_calls(run, rank, "MPI_Recv", RS_CATEGORY_RECEIVE, 60, 1, 0)
                      : simulate_calls(run, rank, "MPI_Barrier", RS_CATEGORY_COLLECTIVE, 61, 1, 0);
        thread->in_flight.call = call->block.id;
        thread->call_start = SYNTHETIC_START + self->now;
        self->now += 60000 * MS;
    }
    return end(run, 1);
}

static void test_a_hang_does_not_look_healthy(void)
{
    struct profile *profile = hang(2);
    check_finding(profile, 0, (struct expected){"hang", "2", 60, "", "", "rank 2 ended"});
    profile_close(profile);

    profile = hang(-1);
    check_finding(profile, 0, (struct expected){"hang", "1", 60, "", "app.c:60", "MPI_Recv"});
    CHECK_TEXT(profile_text(profile, "ranks", "wait_quality", 0), "partial");
    CHECK(strstr(profile_summary(profile), "is a lower bound: another 98."));
    CHECK(strstr(profile_summary(profile), "Calls that had not returned"));
    profile_close(profile);
}

static void test_short_runs_and_lone_ranks_get_none(void)
{
    struct simulation *run = simulation_begin(4, 1);
    simulate_work(run, 0, "work", 40 * MS);
    simulate_collective(run, (struct collective){0});
    profile_close(end(run, 0));

    profile_close(end(simulation_begin(3, 1), 0));

    run = simulation_begin(1, 1);
    flood(run, true);
    polling(run, true);
    profile_close(end(run, 0));
}

int main(void)
{
    check_twins(straggler, 4,
                (struct expected){"straggler", "2", 1.5, "solve\033[2J", "app.c:10", "3.00 s"});
    check_twins(straggler_without_regions, 2,
                (struct expected){"straggler", "0", 1, "", "app.c:10", "before MPI_Allreduce"});
    check_twins(slow_everywhere, 4,
                (struct expected){"straggler", "1", 1.2, "r0", "app.c:10", "core"});
    check_twins(slow_node, 16,
                (struct expected){"straggler", "4-7", 0.75, "solve", "app.c:10", "node1"});
    check_twins(uneven_region, 8,
                (struct expected){"load_imbalance", "2-4", 2.5, "physics", "app.c:10", "5.00 s"});
    check_twins(
        idle_manager, 4,
        (struct expected){"load_imbalance", "1-3", 0.5, "task", "app.c:10",
                          "against 0 s on the others. Even shares would save 500 ms. Try giving"});
    check_twins(moving_imbalance, 4,
                (struct expected){"load_imbalance", "0-3", 1.8, "refine", "app.c:10", "changes"});
    check_twins(serial_phase, 4,
                (struct expected){"serial_phase", "0", 1.5, "read", "app.c:5", "alone"});
    check_twins(taking_turns, 2,
                (struct expected){"late_sender", "0-1", 1, "", "app.c:21", "sent"});
    check_twins(late_in_turn, 2,
                (struct expected){"late_receiver", "0-1", 1, "", "app.c:22", "MPI_Isend"});
    check_twins(flood, 2, (struct expected){"small_messages", "0-1", 1, "", "app.c:30", "8 B"});
    check_twins(barriers, 2,
                (struct expected){"small_messages", "0-1", 1, "", "app.c:30",
                                  "cost 1.00 s. The costliest is MPI_Barrier at app.c:30, with 0 B "
                                  "a call. Try dropping"});
    check_twins(polling, 2, (struct expected){"busy_polling", "0-1", 2, "", "app.c:40", "often"});
    check_twins(one_rank_writes, 4,
                (struct expected){"small_io", "0", 2, "", "app.c:50", "larger"});
    check_twins(one_rank_writes_fast, 4,
                (struct expected){"slow_io", "0", 1.5, "", "app.c:50", "share"});
    check_twins(all_ranks_write, 4,
                (struct expected){"slow_io", "0-3", 1, "", "app.c:50", "stripe"});
    check_twins(dealt_out, 16,
                (struct expected){"rank_order", "0-15", 0.75, "", "app.c:20", "block"});
    check_twins(in_blocks, 16,
                (struct expected){"rank_order", "0-15", 0.75, "", "app.c:20", "cyclic"});
    test_an_order_that_no_flag_gives();
    test_two_causes_are_ranked_by_cost();
    test_a_hang_does_not_look_healthy();
    test_polling_for_a_late_rank_comes_after_it();
    test_short_runs_and_lone_ranks_get_none();
    return 0;
}

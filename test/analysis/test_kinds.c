/* The rules that read stacks, files and activities, on made-up runs of ten seconds. Each fault
 * gives one finding with the seconds that its fix would save, and what only looks like it none. */
#include "base/formats/io.h"
#include "base/formats/openmp.h"
#include "base/formats/placement.h"
#include "base/formats/scheduler.h"
#include "test/analysis/near.h"
#include "test/analysis/simulation.h"
#include "test/output/sampled.h"

#include <limits.h>
#include <unistd.h>

#define SECOND SYNTHETIC_SECOND

static struct simulation *run;
static struct sampled samples[MOST_RANKS];
static char program[PATH_MAX];

/* Names for samples. The test is linked at fixed addresses, so that these are its file's. */
static volatile int differs;
#define ROUTINE(name) \
    void name(void); \
    __attribute__((noinline)) void name(void) \
    { \
        differs = __LINE__; \
    }
ROUTINE(dgemm_)
ROUTINE(dgemm_kernel)
ROUTINE(for_read_seq_lis)
ROUTINE(for_write_seq_fmt)
ROUTINE(H5Dwrite_rows)
ROUTINE(load_mesh)
ROUTINE(save_field)
ROUTINE(solve)
typedef void routine(void);

static struct rs_record_header *record_of(int rank)
{
    return run->ranks[rank].record;
}

static void begin(int ranks)
{
    run = simulation_begin(ranks, 1);
    for (int rank = 0; rank < ranks; rank++)
        samples[rank] = sampled_begin(record_of(rank), 16);
}

/* Rank 0 works for ten seconds and the others for `others`; then all meet. */
static void play(double others)
{
    for (int rank = 0; rank < run->size; rank++)
        simulate_work(run, rank, NULL, (uint64_t)((rank ? others : 10) * SECOND));
    simulate_collective(run, (struct collective){0});
}

static struct profile *profile;

/* `kinds` are those of all findings, in order; the rest is of the first. */
static void expect(const char *kinds, const char *ranks, double seconds, const char *words)
{
    if (profile)
        profile_close(profile);
    profile = simulation_end(run, -1);
    free(run);
    char found[200] = "";
    for (size_t row = 0; row < profile_rows(profile, "findings"); row++)
        sprintf(found + strlen(found), "%s%s", row ? " " : "",
                profile_text(profile, "findings", "kind", row));
    if (strcmp(found, kinds) != 0 || getenv("SHOW"))
        fputs(profile_summary(profile), stderr);
    CHECK_TEXT(found, kinds);
    if (!*kinds) {
        CHECK(strstr(profile_summary(profile), words));
        return;
    }
    CHECK_TEXT(profile_text(profile, "findings", "ranks", 0), ranks);
    CHECK_NEAR(profile_number(profile, "findings", "seconds", 0), seconds, 0.02);
    CHECK(strstr(profile_text(profile, "findings", "text", 0), words));
}

static void expect_none(const char *words)
{
    expect("", "", 0, words);
}

static void expect_column(const char *column, const char *text)
{
    CHECK_TEXT(profile_text(profile, "findings", column, 0), text);
}

static uint32_t module_named(int rank, const char *path)
{
    return ((struct rs_block *)synthetic_text(record_of(rank), RS_BLOCK_MODULE,
                                              offsetof(struct rs_module_block, path), path, NULL))
        ->id;
}

static void sample(int rank, routine *caller, routine *callee, double seconds)
{
    uint32_t module = module_named(rank, program), frame = 0;
    routine *const routines[] = {caller, callee};
    for (size_t i = 0; i < 2 && routines[i]; i++)
        frame = sampled_frame(&samples[rank], (struct rs_frame){(uintptr_t)routines[i], module,
                                                                frame, RS_FRAME_FUNCTION});
    sampled_count(&samples[rank], frame, (uint64_t)(seconds * 100));
}

static struct rs_file_use_row *use(int rank, const char *path)
{
    const struct rs_block *file = synthetic_text(record_of(rank), RS_BLOCK_FILE,
                                                 offsetof(struct rs_file_block, path), path, NULL);
    struct rs_file_use_row *row =
        synthetic_block(record_of(rank), RS_BLOCK_FILE_USE, 0, sizeof *row);
    row->file = file->id;
    row->opens = row->meta_calls = 1;
    return row;
}

static struct rs_file_use_row *transfer(int rank, const char *path, enum rs_io_way way,
                                        uint64_t calls, uint64_t each, double seconds)
{
    struct rs_file_use_row *row = use(rank, path);
    row->traffic[way].bytes = calls * each;
    row->traffic[way].ticks = (uint64_t)(seconds * SECOND);
    row->traffic[way].requests[rs_request_class(each)] = calls;
    return row;
}

/* A thread's seconds outside calls. */
static void schedule(int rank, unsigned thread, uint64_t running, uint64_t asleep, uint64_t ready)
{
    synthetic_thread(record_of(rank), thread);
    struct rs_schedule_row *row =
        synthetic_block(record_of(rank), RS_BLOCK_SCHEDULE, thread, sizeof *row);
    row->lived = 10 * SECOND;
    row->cpu_ns = running * SECOND;
    row->outside_ns = (running + asleep + ready) * SECOND;
    row->absent_ns[RS_ASLEEP] = asleep * SECOND;
    row->ready_ns = row->absent_ns[RS_READY] = ready * SECOND;
}

/* The main thread, free to run on all of its node's cores. */
static uint64_t *place(int rank, int cores, uint64_t running, uint64_t ready)
{
    struct rs_cpus_block *node = synthetic_block(record_of(rank), RS_BLOCK_CPUS, 0,
                                                 sizeof *node + (size_t)cores * sizeof *node->cpus);
    for (int cpu = 0; cpu < cores; cpu++)
        node->cpus[cpu] = (struct rs_cpu){(int16_t)cpu, 0, 0, true};
    struct rs_place_row *row =
        synthetic_block(record_of(rank), RS_BLOCK_PLACE, 0, sizeof *row + sizeof *row->words);
    row->words[0] = (struct rs_place_word){(1U << cores) - 1, 1};
    row->usage[RS_USAGE_USER_NS] = running * SECOND;
    row->usage[RS_USAGE_WAIT_NS] = ready * SECOND;
    return row->usage;
}

static void allocate(int rank, uint64_t peak_percent)
{
    struct rs_allocation_block *block =
        synthetic_block(record_of(rank), RS_BLOCK_ALLOCATION, 0, sizeof *block);
    block->memory = 1000000000;
    record_of(rank)->max_rss = peak_percent * 10000000;
}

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

static void test_output(void)
{
    begin(2); /* rank 1 waits, which is then no serial phase as well */
    play(4);
    sample(0, solve, NULL, 4);
    sample(0, save_field, for_write_seq_fmt, 5.5);
    transfer(0, "/out/field.txt", RS_WRITE, 100, 1500000, 0.5);
    transfer(0, "/out/log", RS_WRITE, 10, 100, 0);
    expect("output_cost", "0", 6, "(92%) is formatting text");
    expect_column("function", "save_field");
    expect_column("path", "/out/field.txt");

    begin(1); /* the code that writes has no name, and was called back */
    play(10);
    uint32_t frame = 0, own = module_named(0, program);
    const uintptr_t addresses[] = {(uintptr_t)solve, 0x1000, (uintptr_t)for_write_seq_fmt};
    const uint32_t modules[] = {own, module_named(0, "/absent/libmesh.so"), own};
    for (size_t i = 0; i < 3; i++)
        frame = sampled_frame(
            &samples[0], (struct rs_frame){addresses[i], modules[i], frame, RS_FRAME_FUNCTION});
    sampled_count(&samples[0], frame, 600);
    transfer(0, "/out/field.txt", RS_WRITE, 100, 1500000, 0);
    expect("output_cost", "0", 6, "in unnamed code under solve.");

    begin(2); /* a server writes while the other rank works */
    play(10);
    sample(0, save_field, for_write_seq_fmt, 5.5);
    transfer(0, "/out/field.txt", RS_WRITE, 100, 1500000, 0.5);
    expect_none("Findings: none");

    begin(1); /* strings that go to no file */
    play(10);
    sample(0, solve, for_write_seq_fmt, 6);
    transfer(0, "/out/log", RS_WRITE, 10, 100, 0);
    expect_none("above all in for_write_seq_fmt");

    begin(1); /* nor do they go to a binary one */
    play(10);
    sample(0, solve, for_write_seq_fmt, 6);
    transfer(0, "/out/field.bin", RS_WRITE, 100, 1500000, 0.2)->binary_bytes = 2000;
    expect_none("above all in for_write_seq_fmt");

    for (int compressed = 0; compressed < 2; compressed++) {
        const char *path = compressed ? "/out/field.txt.gz" : "/out/field.txt";
        begin(1); /* the binary file's size would fit better */
        play(10);
        sample(0, save_field, for_write_seq_fmt, 6);
        transfer(0, "/out/field.bin", RS_WRITE, 100, 1500000, 0)->binary_bytes = 2000;
        transfer(0, path, RS_WRITE, 100, 300000, 0)->binary_bytes = 2500 * compressed;
        expect("output_cost", "0", 6, "The file is /out/field.txt");
        expect_column("path", path);
    }

    begin(1);
    play(10);
    transfer(0, "/out/field.bin", RS_WRITE, 100, 50000000, 5);
    expect("output_cost", "0", 5, "is writing");
}

static struct rs_file_use_row *parse(int rank)
{
    sample(rank, load_mesh, for_read_seq_lis, 6);
    transfer(rank, "/in/restart.bin", RS_READ, 100, 3000000, 0)->binary_bytes = 2000;
    return transfer(rank, "/in/mesh.txt", RS_READ, 100, 1000000, 0);
}

static void test_input(void)
{
    for (uint64_t opens = 1; opens <= 5; opens += 4) {
        begin(2);
        play(10);
        parse(0)->opens = parse(1)->opens = opens;
        expect("input_cost", "0-1", 6, opens > 1 ? "10 passes. Try reading it once" : "Try a bin");
        expect_column("function", "load_mesh");
        expect_column("path", "/in/mesh.txt");
    }

    begin(2); /* the other rank waits */
    play(4);
    sample(0, solve, NULL, 4);
    sample(1, solve, NULL, 4);
    parse(0);
    expect("input_cost", "0", 6, "6.00 s on rank 0, in load_mesh");

    begin(1); /* strings that come from no text file */
    play(10);
    parse(0)->binary_bytes = 2000;
    expect_none("above all in for_read_seq_lis");
}

static void test_a_scripts_line_is_read(void)
{
    char script[] = "/tmp/causes-XXXXXX";
    FILE *file = fdopen(mkstemp(script), "w");
    CHECK(file);
    fputs("total += x * x  # print(total)\r\n\tout.write(f'{x}')\r\n", file);
    fclose(file);
    for (uint64_t line = 1; line <= 2; line++) {
        begin(1);
        play(10);
        const struct rs_block *function = synthetic_text(record_of(0), RS_BLOCK_SCRIPT_FUNCTION,
                                                         sizeof *function, "save", script);
        struct rs_frame frame = {line, function->id, 0, RS_FRAME_SCRIPT};
        sampled_count(&samples[0], sampled_frame(&samples[0], frame), 700);
        transfer(0, "/out/field.txt", RS_WRITE, 100, 1500000, 0);
        expect(line == 2 ? "output_cost" : "", "0", 7, "in save");
    }
    unlink(script);
}

static void test_files(void)
{
    begin(2);
    play(10);
    transfer(0, "/out/log.0", RS_WRITE, 25000, 4000, 4.2);
    transfer(1, "/out/log.1", RS_WRITE, 25000, 4000, 4.2);
    expect("small_io", "0-1", 4, "/out/log.0 and 1 like it");
    expect_column("path", "/out/log.0");

    begin(1); /* the code that formats all text also flushes it */
    play(10);
    transfer(0, "/out/tracks.txt", RS_WRITE, 1000000, 50, 4.1);
    sample(0, save_field, for_write_seq_fmt, 1);
    expect("small_io", "0", 4, "arise in save_field");

    begin(1); /* most of a small request's cost is the library's */
    play(10);
    transfer(0, "/out/rows.h5", RS_WRITE, 50000, 2000, 0.7);
    sample(0, save_field, H5Dwrite_rows, 3);
    expect("small_io", "0", 3.5, "library");
    expect_column("function", "save_field");

    for (int loads = 0; loads < 2; loads++) {
        begin(1);
        play(10);
        struct rs_file_use_row *row = use(0, loads ? "/sw/lib/python3.11/*" : "/out/parts/*");
        row->opens = 3000;
        row->meta_calls = 9000;
        row->meta_ticks = 3 * SECOND;
        expect("metadata_io", "0", 3, loads ? "container image" : "keeping files open");
    }

    begin(1); /* files that are too small for larger writes */
    play(10);
    struct rs_file_use_row *tiny = transfer(0, "/out/parts/*", RS_WRITE, 18000, 1400, 0.5);
    tiny->meta_calls = 2 * (tiny->opens = 3000);
    sample(0, save_field, H5Dwrite_rows, 3);
    expect("metadata_io", "0", 3.45, "with the I/O library's work for each");

    begin(1);
    play(10);
    transfer(0, "/in/mesh", RS_READ, 100, 1000000, 4.5);
    expect("slow_io", "0", 4, "/in/mesh");

    begin(2); /* one collective write, and the open and close that any file needs */
    for (int rank = 0; rank < 2; rank++) {
        simulate_calls(run, rank, "MPI_File_write_all", RS_CATEGORY_FILE, 5, 1, 100 * MS)
            ->bytes_sent = 20000000;
        simulate_calls(run, rank, "MPI_File_close", RS_CATEGORY_FILE, 6, 1, 170 * MS);
    }
    expect_none("calls  written");
    CHECK(!strstr(profile_summary(profile), "sent"));
}

static void test_a_hang_in_a_file_call(void)
{
    begin(1);
    play(10);
    struct rs_thread_row *thread = synthetic_thread(record_of(0), 0);
    record_of(0)->state = RS_STATE_RUNNING;
    thread->in_flight.activity = RS_ACTIVITY_IO;
    thread->in_flight.call = use(0, "/nfs/mesh")->block.id;
    thread->call_start = SYNTHETIC_START + run->ranks[0].now;
    run->ranks[0].now += 60 * SECOND;
    expect("hang", "0", 60, "read on /nfs/mesh");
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
    CHECK(readlink("/proc/self/exe", program, sizeof program - 1) > 0);
    test_a_shortage_of_cpus();
    test_sleep_between_polls_is_no_work();
    test_the_same_work_may_end_in_another_call();
    test_the_busier_roles_wait_is_the_loss();
    test_idle();
    test_memory();
    test_output();
    test_input();
    test_the_launcher_is_no_other_work();
    test_yielding_threads_do_no_work();
    test_loops_of_all_ranks();
    test_the_first_rank_to_die_is_named();
    test_a_scripts_line_is_read();
    test_files();
    test_a_hang_in_a_file_call();
    test_libraries();
    test_openmp();
    begin(1);
    simulate_work(run, 0, NULL, 100 * MS);
    expect_none("too short to judge");
    profile_close(profile);
    return 0;
}

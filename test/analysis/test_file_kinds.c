/* The rules on input, output and file calls. Each fault gives one finding with the seconds that its
 * fix would save, and what only looks like it none. */
#include "test/analysis/kinds.h"

#include <unistd.h>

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

int main(void)
{
    test_output();
    test_input();
    test_a_scripts_line_is_read();
    test_files();
    test_a_hang_in_a_file_call();
    profile_close(profile);
    return 0;
}

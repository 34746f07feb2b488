/* The stage's arithmetic, on records with known stacks. */
#include "output/symbols/routines.h"
#include "test/check.h"
#include "test/output/inspect.h"
#include "test/output/sampled.h"
#include "test/output/synthetic.h"

#include <math.h>

#define CHECK_SECONDS(actual, expected) CHECK(fabs((actual) - (expected)) < 1e-6)
#define CHECK_SAYS(profile, words) CHECK(strstr(profile_summary(profile), words))

static struct sampled begin(int rank, int world_size, size_t room)
{
    return sampled_begin(synthetic_record(rank, world_size, 10 * SYNTHETIC_SECOND), room);
}

static struct rs_stack_count *add(struct sampled *sampled, const char *names, uint64_t samples)
{
    return sampled_count(sampled, sampled_path(sampled, names), samples);
}

static void add_in_call(struct sampled *sampled, const char *names, uint64_t samples,
                        const struct rs_call_row *call)
{
    struct rs_stack_count *count = add(sampled, names, samples);
    count->activity = RS_ACTIVITY_MPI;
    count->call = call->block.id;
}

static struct rs_call_row *call_at(struct rs_record_header *record, const char *name, uint32_t line)
{
    return synthetic_call(record, 0, synthetic_function(record, name, RS_CATEGORY_COLLECTIVE),
                          synthetic_site(record, "layer.c", line), 0, 1, SYNTHETIC_SECOND);
}

/* Of the first row that has `name` in the column `key`. */
static size_t row_of(struct profile *profile, const char *table, const char *key, const char *name)
{
    size_t row = 0;
    while (strcmp(profile_text(profile, table, key, row), name) != 0)
        row++;
    return row;
}

static double total(struct profile *profile, const char *function, const char *column)
{
    return profile_number(profile, "code_totals", column,
                          row_of(profile, "code_totals", "function", function));
}

static double stack_time(struct profile *profile, const char *stack)
{
    return profile_number(profile, "stacks", "time", row_of(profile, "stacks", "stack", stack));
}

static double sum_of(struct profile *profile, const char *table, const char *column)
{
    double sum = 0;
    for (size_t row = profile_rows(profile, table); row--;)
        sum += profile_number(profile, table, column, row);
    return sum;
}

static void times_and_spread(void)
{
    struct sampled first = begin(0, 2, 100), second = begin(1, 2, 100);
    uint32_t region = synthetic_region(first.record, 0, 0, "step", 1, SYNTHETIC_SECOND)->block.id;
    add(&first, "<module>;solve;kernel", 300)->region = region;
    add(&first, "<module>;solve;kernel", 100);
    add(&first, "<module>;walk;visit;walk;walk", 50);
    add(&first, "kernel", 40)->flags = RS_STACK_CUT;
    add(&first, "<module>;dump", 10)->activity = RS_ACTIVITY_IO;
    add(&second, "<module>;solve;kernel", 200);
    add_in_call(&second, "<module>;solve", 200, call_at(second.record, "MPI_Allreduce", 1));
    second.thread->cpu_ns += second.thread->kernel_ns = SYNTHETIC_SECOND;
    struct profile *profile =
        profile_merge((struct rs_record_header *[]){first.record, second.record}, 2);

    CHECK_SECONDS(total(profile, "kernel", "self_time"), 6.4);
    CHECK_SECONDS(total(profile, "kernel", "rank_self_min"), 2);
    CHECK_SECONDS(total(profile, "kernel", "rank_self_max"), 4.4);
    CHECK(total(profile, "kernel", "samples") == 640 && total(profile, "kernel", "max_rank") == 0);
    CHECK_SECONDS(total(profile, "solve", "time"), 6);
    CHECK_SECONDS(total(profile, "solve", "mpi_time"), 2);
    CHECK_SECONDS(total(profile, "walk", "time"), 0.5);
    CHECK(total(profile, "walk", "rank_self_min") == 0);
    CHECK_SECONDS(total(profile, "dump", "time"), 0.1);
    CHECK_SECONDS(sum_of(profile, "code", "self_time"), 7);
    CHECK_TEXT(profile_text(profile, "code", "region", 0), "step");
    CHECK_TEXT(profile_text(profile, "code", "quality", 0), "sampled,cut");
    CHECK_TEXT(profile_text(profile, "code_totals", "line", 0), "app.py:7");
    CHECK_TEXT(profile_text(profile, "code_totals", "caller", 0), "solve");

    CHECK_SECONDS(stack_time(profile, "(cut);kernel"), 0.4);
    CHECK_SECONDS(stack_time(profile, "<module> in app.py;walk;visit;walk"), 0.5);
    CHECK_SECONDS(stack_time(profile, "<module> in app.py;dump;(file I/O)"), 0.1);
    CHECK_SECONDS(stack_time(profile, "<module> in app.py;solve;MPI_Allreduce"), 2);
    CHECK_SECONDS(sum_of(profile, "module_totals", "time"), 10);
    CHECK_SAYS(profile, "~64.0%");
    CHECK_SAYS(profile, "By library: app.py ~69%, MPI ~20%, (kernel) ~10%, file I/O ~1%\n");
    profile_close(profile);
}

static void callers_above_a_layer(void)
{
    struct sampled job = begin(0, 1, 100);
    const struct rs_call_row *hidden = call_at(job.record, "MPI_Allreduce", 1);
    const struct rs_call_row *open = call_at(job.record, "MPI_Barrier", 2);
    add_in_call(&job, "main;solve;dot;sum;reduce", 300, hidden);
    add_in_call(&job, "main;solve;norm;sum;reduce", 100, hidden);
    add_in_call(&job, "main;solve", 100, open);
    add(&job, "main;solve;dot", 10); /* little beside its waiting, but a part of the job's work */
    add(&job, "main;solve;norm", 50);
    add(&job, "main;solve", 400);
    add(&job, "main;solve;dot;sum;reduce", 4);
    struct profile *profile = profile_merge(&job.record, 1);
    size_t row = row_of(profile, "site_totals", "site", "layer.c:1");
    CHECK_TEXT(profile_text(profile, "site_totals", "sampled_callers", row), "dot 75%, norm 25%");
    CHECK_TEXT(profile_text(profile, "site_totals", "sampled_callers", 1 - row), "");
    CHECK_SAYS(profile, "layer.c:1 < dot 75%, norm 25%\n");
    profile_close(profile);
}

static void one_sample_names_a_librarys_caller(void)
{
    struct sampled job = begin(0, 1, 100);
    const struct rs_call_row *call = call_at(job.record, "MPI_Allreduce", 1);
    uint32_t frame = sampled_path(&job, "main;dot");
    job.file = "/usr/lib/python3/layer.py";
    const struct rs_block *function =
        synthetic_text(job.record, RS_BLOCK_SCRIPT_FUNCTION, sizeof *function, "reduce", job.file);
    frame = sampled_frame(&job, (struct rs_frame){7, function->id, frame, RS_FRAME_SCRIPT});
    struct rs_stack_count *count = sampled_count(&job, frame, 1);
    count->activity = RS_ACTIVITY_MPI;
    count->call = call->block.id;
    job.file = "/home/app.py";
    add(&job, "main;dot", 100);
    struct profile *profile = profile_merge(&job.record, 1);
    CHECK_TEXT(profile_text(profile, "site_totals", "sampled_callers", 0), "dot at least once");
    profile_close(profile);
}

static void too_few_and_none(void)
{
    struct sampled few = begin(0, 1, 10);
    add(&few, "main", 3);
    struct profile *profile = profile_merge(&few.record, 1);
    CHECK_SAYS(profile, "Too few samples outside MPI (3)");
    CHECK_TEXT(profile_text(profile, "code", "quality", 0), "sampled,few_samples");
    profile_close(profile);

    struct rs_record_header *off = synthetic_record(0, 1, SYNTHETIC_SECOND);
    synthetic_fact(off, "stacks", "off");
    synthetic_fact(off, "stacks_advice", "Ask for it.");
    profile = profile_merge(&off, 1);
    CHECK_SAYS(profile, "Stacks were not sampled. Ask for it.");
    profile_close(profile);
}

static void says_what_was_left_out(void)
{
    for (uint64_t samples = 3; samples <= 300; samples *= 100) {
        struct sampled partly = begin(0, 1, 10);
        add(&partly, "main", samples);
        synthetic_fact(partly.record, "stacks_advice", "Ask for more.");
        struct profile *profile = profile_merge(&partly.record, 1);
        CHECK_SAYS(profile, samples == 3 ? "took the time. Ask for more." : "  Ask for more.\n");
        profile_close(profile);
    }
}

/* In a large world, every rank has 500 stacks that no other has. */
static void bounded_in_a_large_job(void)
{
    enum { RANKS = 8, STACKS = 500 };
    struct rs_record_header *records[RANKS];
    for (int rank = 0; rank < RANKS; rank++) {
        struct sampled sampled = begin(rank, 1 << 20, 2 * STACKS + 10);
        add(&sampled, "main;hot", 100000000);
        for (int i = 0; i < STACKS; i++) {
            char names[64];
            snprintf(names, sizeof names, "case_%d_%d;leaf_%d", rank, i, i % 2);
            add(&sampled, names, 1);
        }
        records[rank] = sampled.record;
    }
    struct profile *profile = profile_merge(records, RANKS);
    CHECK(profile_rows(profile, "stacks") == 10 * RANKS);
    CHECK(profile_rows(profile, "code") <= 11 * RANKS);
    CHECK_SECONDS(sum_of(profile, "stacks", "time"), RANKS * (1e6 + 5));
    CHECK_SECONDS(sum_of(profile, "code", "self_time"), RANKS * (1e6 + 5));
    CHECK_SECONDS(total(profile, "leaf_1", "self_time"), RANKS * 2.5);
    CHECK_SECONDS(stack_time(profile, "main;hot"), 1e6);
    CHECK_TEXT(profile_text(profile, "stacks", "quality",
                            row_of(profile, "stacks", "stack", "(other);leaf_1")),
               "folded,sampled,few_samples,thinned");
    profile_close(profile);
}

/* A frame that is its own caller, others that name nothing, and a stack of very long names. */
static void damaged_and_huge(void)
{
    struct sampled job = begin(0, 1, 300);
    sampled_count(&job, sampled_frame(&job, (struct rs_frame){.address = 1, .caller = 1}), 10);
    sampled_count(&job, sampled_frame(&job, (struct rs_frame){1, 9999, 0, RS_FRAME_SCRIPT}), 10);
    sampled_count(&job, 9999, 10)->region = 9999;
    sampled_count(&job, 1, 10)->activity = 200;
    static char names[200 * 1001];
    for (size_t i = 0; i + 1 < sizeof names; i++)
        names[i] = (char)(i % 1001 == 1000 ? ';' : 'a' + i / 1001 % 26);
    add(&job, names, 100);
    struct profile *profile = profile_merge(&job.record, 1);
    CHECK_SECONDS(stack_time(profile, "(cut);[no file]"), 0.1);
    CHECK_SECONDS(stack_time(profile, "(cut);(other)"), 0.1);
    const char *huge = profile_text(profile, "stacks", "stack", 3);
    CHECK(strlen(huge) < 8300 && *huge == 'a' && strstr(huge, "...;(frames left out);"));
    profile_close(profile);
}

static struct rs_record_header *hung(int rank, const char *names, bool in_call)
{
    struct sampled sampled = begin(rank, 6, 10);
    sampled.record->state = RS_STATE_RUNNING;
    for (uint32_t number = sampled_path(&sampled, names); number; number--)
        sampled.thread->frames[sampled.thread->latest.depth++] = sampled.frames->frames[number - 1];
    sampled.thread->latest.tick = SYNTHETIC_START + SYNTHETIC_SECOND;
    if (in_call)
        synthetic_thread(sampled.record, 0)->in_flight.call =
            call_at(sampled.record, "MPI_Barrier", 3)->block.id;
    return sampled.record;
}

static void ranks_grouped_by_stack(void)
{
    struct rs_record_header *records[] = {
        hung(0, "main;step;refine", false), hung(1, "main;setup;refine", false),
        hung(2, "main;step;refine", false), hung(3, "main;early", false),
        hung(4, "main;early", true),        hung(5, "main;late", true),
    };
    synthetic_thread(records[3], 0)->call_end = SYNTHETIC_START + 2 * SYNTHETIC_SECOND;
    struct profile *profile = profile_merge(records, 6);
    CHECK_SAYS(profile, "2 ranks (0,2) outside MPI for 10.0 s, in refine (app.py:7)\n"
                        "    called from step < main\n");
    CHECK_SAYS(profile, "    called from setup < main\n");
    CHECK_SAYS(profile, "rank 3 outside MPI for 8.00 s, last seen in early");
    CHECK_SAYS(profile, "2 ranks (4-5) in MPI_Barrier");
    CHECK_TEXT(profile_text(profile, "positions", "stack", 0), "main;step;refine");
    profile_close(profile);
}

static void short_names(void)
{
    static const char *const cases[][2] = {
        {"LAMMPS_NS::PairLJCut::compute", "PairLJCut::compute"},
        {"a::b::Grid<c::d<int> >::operator<<", "Grid<>::operator<<"},
        {"a::Grid::run::{lambda(b::c)#1}::operator()", "run::{lambda(b::c)#1}::operator()"},
        {"<module> in app.py", "<module> in app.py"},
        {"task.<locals>.<genexpr>", "task.<genexpr>"},
    };
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++)
        CHECK_TEXT(rs_string(rs_short_name(rs_intern(cases[i][0]))), cases[i][1]);
}

int main(void)
{
    times_and_spread();
    callers_above_a_layer();
    one_sample_names_a_librarys_caller();
    too_few_and_none();
    says_what_was_left_out();
    bounded_in_a_large_job();
    damaged_and_huge();
    ranks_grouped_by_stack();
    short_names();
    return 0;
}

/* An imbalance names its code and its cause where the run shows them, and only there. */
#include "test/analysis/cast.h"
#include "test/analysis/near.h"

enum { MOST_RANKS = 200 };

struct expected {
    const char *kind, *function, *cause;
    double seconds;
    const char *words;
};

static struct part step(double force, double sort, double move)
{
    return (struct part){
        .paths = {{"main;step;force", force}, {"main;step;sort", sort}, {"main;step;move", move}}};
}

static struct profile *play(int size, int first, int last, struct part late, struct part others,
                            struct expected expected)
{
    static struct part parts[MOST_RANKS];
    for (int rank = 0; rank < size; rank++)
        parts[rank] = rank >= first && rank <= last ? late : others;
    double wall_time = late.io;
    for (const struct path *path = late.paths; path->names; path++)
        wall_time += path->seconds;
    struct profile *profile = cast_job(size, wall_time, parts);
    CHECK_EQUAL(profile_rows(profile, "findings"), 1);
    CHECK_TEXT(profile_text(profile, "findings", "kind", 0), expected.kind);
    if (expected.function)
        CHECK_TEXT(profile_text(profile, "findings", "function", 0), expected.function);
    CHECK_TEXT(profile_text(profile, "late_hosts", "cause", 0), expected.cause);
    CHECK_NEAR(profile_number(profile, "findings", "seconds", 0), expected.seconds, 0.005);
    CHECK(strstr(profile_text(profile, "findings", "text", 0), expected.words));
    return profile;
}

static void check(int size, struct part first, struct part others, struct expected expected)
{
    profile_close(play(size, 0, 0, first, others, expected));
}

static void test_the_functions_tell_the_cause(void)
{
    check(4, step(14, 4, 2), step(6, 4, 2),
          (struct expected){"straggler", "force", "more_work", 6, "save 6.00 s"});
    check(4, step(24, 16, 8), step(12, 8, 4),
          (struct expected){"straggler", "force", "slow_core", 18, "about 2.0 times"});
    /* One function cannot tell, nor can a few samples. */
    check(4, step(12, 0, 0), step(6, 0, 0),
          (struct expected){"straggler", "force", "", 4.5, "If it"});
    check(2, step(0.15, 0.1, 0.05), step(0.075, 0.05, 0.025),
          (struct expected){"straggler", "", "", 0.075, "before MPI_Allreduce at app.c:10"});
}

static void test_the_counters_tell_the_cause(void)
{
    struct part late = step(24, 16, 8), others = step(12, 8, 4);
    others.instructions = others.cycles = 5e10;
    late.instructions = late.cycles = 1e11;
    check(2, late, others,
          (struct expected){"straggler", "force", "more_work", 12, "2.00 times their"});
    late.instructions = 5e10;
    check(2, late, others, (struct expected){"straggler", "force", "slow_core", 12, "more cycles"});
    late.cycles = 5e10;
    check(2, late, others, (struct expected){"straggler", "force", "slow_core", 12, "lower clock"});
    late.instructions = 7.5e10;
    check(2, late, others, (struct expected){"straggler", "force", "", 12, "If it has"});
}

static void test_a_slow_node_of_a_large_job_is_stored(void)
{
    struct profile *profile =
        play(MOST_RANKS, 8, 11, step(6, 4.5, 3), step(4, 3, 2),
             (struct expected){"straggler", NULL, "slow_core", 4.41, "node2"});
    CHECK_EQUAL(profile_rows(profile, "late_hosts"), 1);
    CHECK_TEXT(profile_text(profile, "late_hosts", "host", 0), "node2");
    CHECK_EQUAL(profile_number(profile, "late_hosts", "late_ranks", 0), 4);
    CHECK_NEAR(profile_number(profile, "late_hosts", "late_time", 0), 4.5, 0.001);
    profile_close(profile);
}

static void test_a_rank_with_little_to_do_never_makes_a_serial_phase(void)
{
    for (int percent = 0; percent < 9; percent++) {
        double rest = percent * 0.03;
        check(2, step(2, 0.8, 0.2), step(rest / 4, rest / 4, rest / 2),
              (struct expected){"straggler", "force", "more_work", (3 - rest) / 2, "in force"});
    }
}

static void test_memory_tells_a_larger_part_from_a_slower_core(void)
{
    struct part late = step(24, 16, 8), others = step(12, 8, 4);
    others.memory = 100000000;
    late.memory = 105000000;
    check(2, late, others, (struct expected){"straggler", "force", "slow_core", 12, "equal parts"});
    late.memory = 130000000;
    check(2, late, others,
          (struct expected){"straggler", "force", "more_work", 12, "30.0 MB more"});
}

static void test_a_line_that_starts_everything_is_not_named(void)
{
    struct part late = step(28, 8, 4), others = step(12, 8, 4);
    late.script = others.script = "/home/app.py";
    check(2, late, others, (struct expected){"straggler", "force", "", 8, "under force"});
}

static void test_serial_phases(void)
{
    struct part late = step(3, 1, 0), others = late;
    late.paths[2] = (struct path){"main;report;print_all", 4};
    check(4, late, others,
          (struct expected){"serial_phase", "print_all", "more_work", 3, "alone for 4.00 s"});

    late.file = others.file = "/home/app.py";
    struct profile *profile = play(
        4, 0, 0, late, others,
        (struct expected){"serial_phase", "print_all", "more_work", 3, "print_all at app.py:7"});
    CHECK_TEXT(profile_text(profile, "findings", "site", 0), "app.py:7");
    profile_close(profile);

    late = others = step(3, 0, 0);
    late.io = 2;
    check(4, late, others, (struct expected){"serial_phase", "", "io", 2, "save those 2.00 s"});

    static char names[20][32];
    late = others = step(3, 0, 0);
    for (int i = 0; i < 20; i++) {
        snprintf(names[i], sizeof *names, "main;setup;read_mesh;parse%d", i);
        late.paths[i + 1] = (struct path){names[i], 0.2};
    }
    check(4, late, others,
          (struct expected){"serial_phase", "read_mesh", "more_work", 3, "under read_mesh"});
}

int main(void)
{
    cast_seed(1);
    test_the_functions_tell_the_cause();
    test_the_counters_tell_the_cause();
    test_a_slow_node_of_a_large_job_is_stored();
    test_a_rank_with_little_to_do_never_makes_a_serial_phase();
    test_serial_phases();
    test_memory_tells_a_larger_part_from_a_slower_core();
    test_a_line_that_starts_everything_is_not_named();
    return 0;
}

/* Activities, usage and OpenMP's efficiencies, from made-up records. */
#include "base/formats/openmp.h"
#include "base/formats/placement.h"
#include "base/formats/scheduler.h"
#include "test/analysis/near.h"
#include "test/output/inspect.h"
#include "test/output/synthetic.h"

#define S(seconds) ((uint64_t)((seconds) * (double)SYNTHETIC_SECOND))
#define AT(seconds) (SYNTHETIC_START + S(seconds))
#define CHECK_CLOSE(actual, expected) CHECK_NEAR(actual, expected, 1e-6)
#define ADD(record, kind, thread, type) \
    ((type *)synthetic_block(record, kind, thread, sizeof(type)))

typedef struct rs_record_header record;

/* A thread that lives throughout, with its seconds outside calls. */
static struct rs_schedule_row *schedule(record *rank, unsigned thread, double computing,
                                        double asleep, double ready)
{
    synthetic_thread(rank, thread);
    struct rs_schedule_row *row = ADD(rank, RS_BLOCK_SCHEDULE, thread, struct rs_schedule_row);
    *row = (struct rs_schedule_row){row->block,
                                    .born = SYNTHETIC_START,
                                    .cpu_ns = S(computing),
                                    .ready_ns = S(ready),
                                    .outside_ns = S(computing + asleep + ready),
                                    .absent_ns = {S(asleep), S(ready)}};
    return row;
}

static double time_of(struct profile *profile, int thread, const char *activity)
{
    double time = 0;
    for (size_t row = 0; row < profile_rows(profile, "activities"); row++)
        if (profile_number(profile, "activities", "thread", row) == thread &&
            (!activity || !strcmp(profile_text(profile, "activities", "activity", row), activity)))
            time += profile_number(profile, "activities", "time", row);
    return time;
}

static double share_of(struct profile *profile, const char *activity)
{
    for (size_t row = 0; row < profile_rows(profile, "activity_totals"); row++)
        if (!strcmp(profile_text(profile, "activity_totals", "activity", row), activity))
            return profile_number(profile, "activity_totals", "share", row);
    return 0;
}

static void test_each_second_has_one_activity(void)
{
    record *rank = synthetic_record(0, 1, S(20));
    rank->paused_ticks = S(1);
    synthetic_thread(rank, 0)->ticks[RS_ACTIVITY_MPI] = S(2);
    synthetic_thread(rank, 0)->ticks[RS_ACTIVITY_IO] = S(3 + 7);
    schedule(rank, 0, 5, 6, 3)->ticks_before[RS_ACTIVITY_IO] = S(7);
    struct rs_schedule_row *helper = schedule(rank, 1, 0, 8, 0);
    helper->born = AT(17);
    helper->lived = S(5);
    struct profile *profile = profile_merge(&rank, 1);
    const char *const names[] = {"paused", "mpi", "io", "cpu_wait", "compute", "blocked"};
    const double seconds[] = {1, 2, 3, 3, 5, 6};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        CHECK_CLOSE(time_of(profile, 0, names[i]), seconds[i]);
        CHECK_CLOSE(share_of(profile, names[i]), seconds[i] / 20); /* the helper has no core */
    }
    CHECK_CLOSE(time_of(profile, 1, NULL), 8);
    CHECK_TEXT(profile_text(profile, "activities", "quality", 0), "estimated");
    CHECK_TEXT(profile_text(profile, "activities", "quality", 1), "exact");
    profile_close(profile);
}

static void test_a_killed_thread_stays_in_its_call(void)
{
    record *rank = synthetic_record(0, 1, S(10));
    rank->state = RS_STATE_RUNNING;
    rank->alive_tick = AT(10);
    rank->end_tick = 0;
    synthetic_thread(rank, 0)->in_flight.activity = RS_ACTIVITY_IO;
    synthetic_thread(rank, 0)->call_start = AT(6);
    schedule(rank, 0, 2.5, 2.5, 0); /* as of a second before that call */
    struct profile *profile = profile_merge(&rank, 1);
    CHECK_CLOSE(time_of(profile, 0, "io"), 4);
    CHECK_CLOSE(time_of(profile, 0, "blocked"), 3);
    CHECK_CLOSE(time_of(profile, 0, NULL), 10);
    profile_close(profile);
}

/* The thread slept for 9 s in a read, and was cancelled there. */
static void test_computing_is_at_most_the_cpu_time(void)
{
    record *rank = synthetic_record(0, 1, S(10));
    schedule(rank, 0, 1, 0, 0);
    struct profile *profile = profile_merge(&rank, 1);
    CHECK_CLOSE(time_of(profile, 0, "compute"), 1);
    CHECK_CLOSE(time_of(profile, 0, "blocked"), 9);
    profile_close(profile);
}

static void test_only_threads_that_overlap_need_a_core_each(void)
{
    const struct {
        double computing[3];
        double cores, share;
    } cases[] = {{{0, 10, 10}, 2, 1}, {{5, 3, 2}, 1, 1}, {{10, 5, 0}, 2, 0.75}, {{0, 0, 0}, 1, 0}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        record *rank = synthetic_record(0, 1, S(10));
        for (unsigned thread = 0; thread < 3; thread++)
            schedule(rank, thread, cases[i].computing[thread], 10 - cases[i].computing[thread], 0);
        struct profile *profile = profile_merge(&rank, 1);
        CHECK_CLOSE(profile_attribute(profile, "busy_threads"), cases[i].cores);
        CHECK_CLOSE(profile_attribute(profile, "compute_share"), cases[i].share);
        profile_close(profile);
    }
}

static void test_a_sleeping_job_is_not_called_efficient(void)
{
    for (int sleeps = 0; sleeps < 2; sleeps++) {
        record *ranks[2];
        for (int i = 0; i < 2; i++)
            schedule(ranks[i] = synthetic_record(i, 2, S(4)), 0, sleeps ? 0 : 4, sleeps ? 4 : 0, 0);
        struct profile *profile = profile_merge(ranks, 2);
        const char *summary = profile_summary(profile);
        CHECK_CLOSE(profile_attribute(profile, "parallel_efficiency"), 1);
        CHECK_EQUAL(!strstr(summary, "Parallel efficiency 100"), sleeps);
        CHECK(strstr(summary, "=\n\nCore time of 2 threads"));
        CHECK_EQUAL(!strstr(summary, "computing"), sleeps);
        profile_close(profile);
    }
}

static void test_usage_is_of_the_hosts_cores_and_tightest_limit(void)
{
    record *ranks[3];
    for (int i = 0; i < 3; i++) {
        record *rank = ranks[i] = synthetic_record(i, 3, S(10));
        rank->max_rss = 300;
        schedule(rank, 0, 4, 6, 0);
        struct rs_allocation_block *limit =
            ADD(rank, RS_BLOCK_ALLOCATION, 0, struct rs_allocation_block);
        limit->cgroup = i ? 1 : 3;
        limit->memory = i ? 800 : 500;
        struct rs_place_row *place =
            synthetic_block(rank, RS_BLOCK_PLACE, 0, sizeof *place + sizeof *place->words);
        place->words->binding = 3U << i;
    }
    struct profile *profile = profile_merge(ranks, 3);
    CHECK_CLOSE(profile_attribute(profile, "cpu_share"), 12.0 / 40);
    CHECK_CLOSE(profile_attribute(profile, "memory_share"), 0.75);
    CHECK(strstr(profile_summary(profile), "of 4 cores, and 600 B of the cgroup's 800 B"));
    profile_close(profile);
}

static struct rs_team_thread_block *team_thread(record *rank, unsigned thread, double waited)
{
    synthetic_thread(rank, thread)->ticks[RS_ACTIVITY_OPENMP] = S(waited);
    struct rs_team_thread_block *block =
        ADD(rank, RS_BLOCK_TEAM_THREAD, thread, struct rs_team_thread_block);
    block->is_worker = thread != 0;
    block->most_at_once = 2;
    return block;
}

static struct rs_construct_row *construct(record *rank)
{
    uint32_t site = synthetic_site(rank, "a.c", 7);
    struct rs_construct_row *row = ADD(rank, RS_BLOCK_CONSTRUCT, 0, struct rs_construct_row);
    row->site = site;
    return row;
}

/* Of 10 s, 2 are serial, and the worker is made after them. In the other 8, the threads work for 7
 * and for 3 s. */
static void test_pops_efficiencies(void)
{
    record *rank = synthetic_record(0, 1, S(10));
    schedule(rank, 0, 9, 0, 0);
    schedule(rank, 1, 3, 0, 0)->born = AT(2);
    team_thread(rank, 0, 1);
    team_thread(rank, 1, 5);
    construct(rank)->sums = (struct rs_construct_sums){40, 2, S(8), S(16), S(14), S(10), S(1.5)};
    struct profile *profile = profile_merge(&rank, 1);
    CHECK_CLOSE(profile_attribute(profile, "openmp_serialisation"), 18.0 / 20);
    CHECK_CLOSE(profile_attribute(profile, "openmp_load_balance"), 14.0 / 18);
    CHECK_CLOSE(profile_attribute(profile, "openmp_scheduling"), 12.0 / 14);
    CHECK_CLOSE(profile_attribute(profile, "openmp_efficiency"), 12.0 / 20);
    CHECK_CLOSE(profile_number(profile, "thread_efficiency", "efficiency", 0), 12.0 / 20);
    CHECK_CLOSE(share_of(profile, "openmp"), 8.0 / 20);
    CHECK_CLOSE(profile_number(profile, "parallel_regions", "barrier_time", 0), 4.5);
    CHECK_CLOSE(profile_number(profile, "parallel_regions", "imbalance_time", 0), 4);
    CHECK(strstr(profile_summary(profile), "\n  a.c:7 "));
    profile_close(profile);
}

/* Two workers take turns in a team of two, which is busy for 8 s of 10. */
static void test_workers_that_replace_one_another_share_a_core(void)
{
    record *rank = synthetic_record(0, 1, S(10));
    schedule(rank, 0, 10, 0, 0);
    team_thread(rank, 0, 0);
    for (unsigned thread = 1; thread < 3; thread++) {
        struct rs_schedule_row *row = schedule(rank, thread, 4, 0, 0);
        row->born = 0;
        row->lived = S(4);
        team_thread(rank, thread, 0);
    }
    construct(rank)->sums = (struct rs_construct_sums){40, 2, S(8), S(16), S(16), S(16), 0};
    struct profile *profile = profile_merge(&rank, 1);
    CHECK_CLOSE(profile_attribute(profile, "busy_threads"), 2);
    CHECK_CLOSE(profile_number(profile, "thread_efficiency", "threads", 0), 2);
    CHECK_CLOSE(profile_attribute(profile, "openmp_efficiency"), 18.0 / 20);
    CHECK_CLOSE(share_of(profile, "openmp"), 2.0 / 20);
    profile_close(profile);
}

/* The worker has waited for the last 3 s of a region that has been open for 8. */
static void test_an_open_region_ends_with_the_record(void)
{
    record *rank = synthetic_record(0, 1, S(10));
    for (unsigned thread = 0; thread < 2; thread++) {
        struct rs_team_thread_block *block = team_thread(rank, thread, 2.0 * thread);
        block->started = block->joined = AT(2);
        block->waited_before = S(2.0 * thread);
    }
    synthetic_thread(rank, 1)->in_flight.activity = RS_ACTIVITY_OPENMP;
    synthetic_thread(rank, 1)->call_start = AT(7);
    construct(rank)->started = AT(2);
    struct profile *profile = profile_merge(&rank, 1);
    CHECK_TEXT(profile_text(profile, "parallel_regions", "quality", 0), "open");
    CHECK_CLOSE(profile_number(profile, "parallel_regions", "time", 0), 8);
    CHECK_CLOSE(profile_number(profile, "parallel_regions", "work_time", 0), 13);
    CHECK_CLOSE(profile_attribute(profile, "openmp_load_balance"), 15.0 / 18);
    profile_close(profile);
}

int main(void)
{
    test_each_second_has_one_activity();
    test_a_killed_thread_stays_in_its_call();
    test_computing_is_at_most_the_cpu_time();
    test_only_threads_that_overlap_need_a_core_each();
    test_a_sleeping_job_is_not_called_efficient();
    test_usage_is_of_the_hosts_cores_and_tightest_limit();
    test_pops_efficiencies();
    test_workers_that_replace_one_another_share_a_core();
    test_an_open_region_ends_with_the_record();
}

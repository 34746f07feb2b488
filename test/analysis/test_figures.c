/* The efficiencies and the timeline, from records with round numbers. */
#include "test/analysis/near.h"
#include "test/analysis/simulation.h"

static void check_efficiency(struct profile *profile, size_t row, const char *region,
                             double balance, double communication)
{
    CHECK_TEXT(profile_text(profile, "efficiency", "region", row), region);
    CHECK_NEAR(profile_number(profile, "efficiency", "load_balance", row), balance, 1e-9);
    CHECK_NEAR(profile_number(profile, "efficiency", "communication_efficiency", row),
               communication, 1e-9);
    CHECK_NEAR(profile_number(profile, "efficiency", "parallel_efficiency", row),
               balance * communication, 1e-9);
}

static struct rs_call_row *call(struct rs_record_header *record, unsigned thread, uint32_t region,
                                uint64_t ticks)
{
    uint32_t function = synthetic_function(record, "MPI_Send", RS_CATEGORY_SEND);
    return synthetic_call(record, thread, function, synthetic_site(record, "app.c", 1), region, 1,
                          ticks);
}

static void test_efficiencies(void)
{
    struct rs_record_header *records[2];
    for (int rank = 0; rank < 2; rank++) {
        struct rs_record_header *record = records[rank] = synthetic_record(rank, 2, 12000 * MS);
        record->paused_ticks = 2000 * MS;
        uint32_t step = synthetic_region(record, 0, 0, "step", 1, 8000 * MS)->block.id;
        uint32_t halo = synthetic_region(record, 0, step, "halo", 1, 6000 * MS)->block.id;
        call(record, 0, halo, rank ? 6000 * MS : 2000 * MS);
        synthetic_region(record, 1, 0, "step", 1, 7000 * MS); /* a shorter thread does not count */
    }
    synthetic_region(records[1], 0, 0, "alone", 1, 1000 * MS);
    struct profile *profile = profile_merge(records, 2);
    check_efficiency(profile, 0, "", 6.0 / 8, 8.0 / 10);
    check_efficiency(profile, 1, "step", 4.0 / 6, 6.0 / 8);
    check_efficiency(profile, 2, "step/halo", 2.0 / 4, 4.0 / 6);
    check_efficiency(profile, 3, "alone", 0.5, 1);
    CHECK_NEAR(profile_attribute(profile, "load_balance"), 0.75, 1e-9);
    CHECK_NEAR(profile_attribute(profile, "communication_efficiency"), 0.8, 1e-9);
    CHECK_NEAR(profile_attribute(profile, "parallel_efficiency"), 0.6, 1e-9);
    CHECK(strstr(profile_summary(profile), "Parallel efficiency 60.0% = load balance 75.0% x "));
    profile_close(profile);
}

static void check_bin(struct profile *profile, size_t row, double end, double mpi, double bytes,
                      double rss)
{
    CHECK_NEAR(profile_number(profile, "timeline", "start", row), (double)row * 1024e-9, 1e-12);
    CHECK_NEAR(profile_number(profile, "timeline", "end", row), end * 1e-9, 1e-12);
    CHECK_NEAR(profile_number(profile, "timeline", "mpi_time", row), mpi * 1e-9, 1e-12);
    CHECK_EQUAL(profile_number(profile, "timeline", "bytes", row), bytes);
    CHECK_EQUAL(profile_number(profile, "timeline", "rss", row), rss);
}

static void test_timeline_of_two_threads_with_a_call_in_flight(void)
{
    struct rs_record_header *record = synthetic_record(0, 1, 3500);
    record->state = RS_STATE_RUNNING;
    record->end_tick = 0;
    struct rs_thread_row *first = synthetic_thread(record, 0);
    first->in_flight.call = call(record, 0, 0, 150)->block.id;
    first->bytes = 12;
    first->call_start = SYNTHETIC_START + 2000;
    synthetic_timeline(record, 0, 1024, 1)->bins[0] = (struct rs_timeline_bin){100, 8, 5000};

    call(record, 1, 0, 70);
    struct rs_timeline_block *finer = synthetic_timeline(record, 1, 512, 3);
    for (uint64_t i = 0; i < 3; i++)
        finer->bins[i] = (struct rs_timeline_bin){10 * (i + 1), 0, i == 2 ? 6000 : 0};

    struct profile *profile = profile_merge(&record, 1);
    CHECK_EQUAL(profile_rows(profile, "timeline"), 4);
    check_bin(profile, 0, 1024, 100 + 20, 8, 5000);
    check_bin(profile, 1, 2048, 50 + 48 + 50, 4, 6000);
    check_bin(profile, 2, 3072, 1024, 0, -1);
    check_bin(profile, 3, 3500, 428, 0, -1);
    profile_close(profile);
}

static void test_timeline_stays_bounded_after_a_long_silence(void)
{
    for (int world = 1; world <= 1000001; world += 1000000) {
        struct rs_record_header *record = synthetic_record(0, world, 86400 * SYNTHETIC_SECOND);
        call(record, 0, 0, MS);
        synthetic_timeline(record, 0, 1024, 0);
        struct profile *profile = profile_merge(&record, 1);
        size_t rows = profile_rows(profile, "timeline"), limit = world == 1 ? 128 : 16;
        CHECK(rows > limit / 2 && rows <= limit);
        CHECK_NEAR(profile_number(profile, "timeline", "mpi_time", 0), 0.001, 1e-12);
        CHECK_NEAR(profile_number(profile, "timeline", "end", rows - 1), 86400, 1e-6);
        profile_close(profile);
    }
}

int main(void)
{
    test_efficiencies();
    test_timeline_of_two_threads_with_a_call_in_flight();
    test_timeline_stays_bounded_after_a_long_silence();
    return 0;
}

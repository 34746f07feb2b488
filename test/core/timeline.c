/* Each bin holds exactly the call time before its end, however often the bins have widened. */
#include "fixture.h"

enum { CALLS = 3000 };

int main(void)
{
    static struct rs_function wait = {.name = "wait",
                                      .activity = RS_ACTIVITY_MPI,
                                      .traits = RS_TRAIT_MPI,
                                      .category = RS_CATEGORY_WAIT};
    static uint64_t starts[CALLS], ends[CALLS];
    struct rs_thread *thread = open_record("32");
    uint64_t now = rs_record->start_tick;
    for (int call = 0; call < CALLS; call++) {
        starts[call] = now + random_below(UINT64_C(2) << random_below(36));
        now = ends[call] = starts[call] + random_below(UINT64_C(2) << random_below(36));
        rs_call_leave(thread, site_at(thread, &wait, 1), starts[call], now);
    }
    const struct rs_timeline_block *timeline = thread->timeline;
    size_t bins = (timeline->block.filled - sizeof *timeline) / sizeof *timeline->bins;
    CHECK(bins >= RS_TIMELINE_BINS / 2 && bins < RS_TIMELINE_BINS);
    CHECK_EQUAL(bins, (now - rs_record->start_tick) / timeline->bin_ticks);
    for (size_t bin = 0; bin < bins; bin++) {
        uint64_t edge = rs_record->start_tick + (bin + 1) * timeline->bin_ticks;
        uint64_t truth = 0;
        for (int call = 0; call < CALLS; call++)
            truth += rs_elapsed(starts[call], ends[call] < edge ? ends[call] : edge);
        CHECK_EQUAL(timeline->bins[bin].call_ticks, truth);
    }
    return 0;
}

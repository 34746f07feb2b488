#include "core/timeline.h"

#include "core/clock.h"
#include "core/record.h"
#include "core/slow.h"
#include "core/source.h"

#include <stdatomic.h>

enum { FIRST_BINS_A_SECOND = 1000 };

static _Atomic uint64_t resident_bytes;

static size_t bin_count(const struct rs_timeline_block *timeline)
{
    return (timeline->block.filled - sizeof *timeline) / sizeof *timeline->bins;
}

static void set_bin_count(struct rs_timeline_block *timeline, size_t count)
{
    uint32_t filled = (uint32_t)(sizeof *timeline + count * sizeof *timeline->bins);
    __atomic_store_n(&timeline->block.filled, filled, __ATOMIC_RELEASE);
}

static uint64_t first_bin_ticks(void)
{
    uint64_t least = rs_ticks_per_second() / FIRST_BINS_A_SECOND;
    uint64_t ticks = 1;
    while (ticks < least)
        ticks *= 2;
    return ticks;
}

void rs_timeline_start(struct rs_thread *thread)
{
    const struct rs_timeline_block initial = {
        .block = {.kind = RS_BLOCK_TIMELINE, .thread = thread->number},
        .bin_ticks = first_bin_ticks()};
    size_t capacity = sizeof initial + RS_TIMELINE_BINS * sizeof *initial.bins;
    if (!thread->timeline)
        thread->timeline = rs_record_append(&initial, sizeof initial, capacity, RS_ROOM_ORDINARY);
    if (thread->timeline) {
        set_bin_count(thread->timeline, 0);
        thread->timeline->bin_ticks = initial.bin_ticks;
    }
    thread->timeline_origin = rs_record->start_tick;
    thread->row->next_tick = 0;
}

static void widen(struct rs_timeline_block *timeline)
{
    for (size_t index = 0; index < RS_TIMELINE_BINS / 2; index++) {
        uint64_t earlier_rss = timeline->bins[2 * index].rss;
        timeline->bins[index] = timeline->bins[2 * index + 1];
        if (timeline->bins[index].rss < earlier_rss)
            timeline->bins[index].rss = earlier_rss;
    }
    set_bin_count(timeline, RS_TIMELINE_BINS / 2);
    timeline->bin_ticks *= 2;
}

void rs_timeline_note_memory(uint64_t bytes)
{
    resident_bytes = bytes;
}

/* Returns the end of the bin that stays open. */
static uint64_t close_bins(struct rs_thread *thread, uint64_t start, uint64_t end, uint64_t rss)
{
    struct rs_timeline_block *timeline = thread->timeline;
    for (;;) {
        size_t count = bin_count(timeline);
        if (count == RS_TIMELINE_BINS) {
            widen(timeline);
            continue;
        }
        uint64_t edge = thread->timeline_origin + (count + 1) * timeline->bin_ticks;
        if (edge > end)
            return edge;
        bool is_last = end - edge < timeline->bin_ticks;
        uint64_t bytes_before = count ? timeline->bins[count - 1].bytes : 0;
        timeline->bins[count] = (struct rs_timeline_bin){
            .call_ticks =
                rs_elapsed(rs_elapsed(edge > start ? edge : start, end), rs_mpi_ticks(thread->row)),
            .bytes = is_last ? thread->row->bytes : bytes_before,
            .rss = is_last ? rss : 0,
        };
        set_bin_count(timeline, count + 1);
    }
}

void rs_timeline_tick(struct rs_thread *thread, uint64_t start, uint64_t end)
{
    RS_SLOW_PATH(NULL);
    if (thread->timeline_origin != rs_record->start_tick)
        rs_timeline_start(thread);
    uint64_t second = rs_ticks_per_second();
    thread->row->next_tick = end + second;
    if (thread->timeline) {
        uint64_t edge = close_bins(thread, start, end, resident_bytes);
        if (edge < thread->row->next_tick)
            thread->row->next_tick = edge;
    }
    RS_NOTIFY(tick, (thread));
    rs_record_catch_up();
}

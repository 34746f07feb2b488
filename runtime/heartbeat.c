#include "runtime/heartbeat.h"

#include "base/proc.h"
#include "core/clock.h"
#include "core/record.h"
#include "core/slow.h"
#include "core/source.h"
#include "core/storage.h"
#include "core/timeline.h"
#include "core/timer.h"

static const uint64_t SECOND = 1000000000;
enum { BEATS_A_SECOND_AT_FIRST = 20, BEATS_IN_A_LIFE = 64 };

static uint64_t born;

static void note_life(void)
{
    RS_KEEP_FLOATING_POINT;
    *(volatile double *)&rs_record->ticks_per_second = (double)rs_ticks_per_second();
    __atomic_store_n(&rs_record->alive_tick, rs_ticks(), __ATOMIC_RELAXED);
}

void rs_heartbeat_now(void)
{
    struct rs_memory memory = rs_proc_memory();
    if (memory.peak)
        __atomic_store_n(&rs_record->max_rss, memory.peak, __ATOMIC_RELAXED);
    rs_timeline_note_memory(memory.resident);
    note_life();
}

/* Often at first, so that a short life is measured as well as a long one. */
static uint64_t beat(void)
{
    if (rs_timer_may_open()) {
        rs_heartbeat_now();
        if (__atomic_load_n(&rs_record->state, __ATOMIC_RELAXED) != RS_STATE_FINISHED)
            RS_NOTIFY(heartbeat, ());
    } else {
        note_life();
    }
    rs_storage_keep();
    uint64_t pause = (rs_nanoseconds() - born) / BEATS_IN_A_LIFE;
    uint64_t shortest = SECOND / BEATS_A_SECOND_AT_FIRST;
    return pause < shortest ? shortest : pause > SECOND ? SECOND : pause;
}

void rs_heartbeat_start(void)
{
    static struct rs_task task = {.run = beat};
    born = rs_nanoseconds();
    task.due = born + SECOND / BEATS_A_SECOND_AT_FIRST;
    rs_timer_add(&task);
}

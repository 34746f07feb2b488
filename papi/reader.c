#include "papi/reader.h"

#include "core/timer.h"
#include "core/warn.h"
#include "papi/meter.h"
#include "papi/session.h"

enum { MILLISECOND = 1000000, READING_MILLISECONDS = 200 };

static uint64_t read_threads(void)
{
    static uint64_t turn;
    struct rs_session_guard guard;
    if (!rs_session_enter(&guard))
        return 0;
    /* Only a thread that starts sets need be known to PAPI, which allocates for it. */
    bool multiplexed = rs_plan.multiplexed;
    bool running = rs_session_is_running() && !(multiplexed && rs_session_start());
    for (struct rs_thread *thread = rs_threads(); running && thread; thread = thread->next) {
        if (multiplexed)
            rs_meter_take_turn(thread);
        else
            rs_meter_read(thread, NULL, NULL);
    }
    rs_session_leave(&guard);

    /* Turns of one length could keep step with a periodic program, and always see the same phase.
     */
    uint64_t mean =
        (uint64_t)MILLISECOND * (multiplexed ? RS_TURN_MILLISECONDS : READING_MILLISECONDS);
    return running ? mean / 2 + rs_hash(0, turn++) % mean : 0;
}

void rs_reader_start(void)
{
    static struct rs_task task = {.run = read_threads, .shares_descriptors = true};
    static bool started;
    if (!started && !rs_timer_add(&task))
        rs_warn("events-reader", "no thread can be started, so events cannot take turns, and "
                                 "energy may be missed");
    started = true;
}

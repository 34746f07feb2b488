#include "papi/turns.h"

#include "core/warn.h"
#include "core/workers.h"
#include "papi/meter.h"
#include "papi/session.h"

#include <string.h>
#include <time.h>

/* Turns of one length could keep step with a periodic program, and always see the same phase. */
static void wait_a_turn(uint64_t turn)
{
    enum { MEAN = RS_TURN_MILLISECONDS * 1000000 };
    long length = MEAN / 2 + (long)(rs_hash(0, turn) % MEAN);
    nanosleep(&(struct timespec){.tv_nsec = length}, NULL);
}

static void *take_turns(void *unused)
{
    bool running = true;
    struct rs_session_guard guard;
    for (uint64_t turn = 0; running; turn++) {
        wait_a_turn(turn);
        if (!rs_session_enter(&guard))
            break;
        running = !rs_session_start();
        for (struct rs_thread *thread = rs_threads(); running && thread; thread = thread->next)
            rs_meter_take_turn(thread);
        rs_session_leave(&guard);
    }
    return unused;
}

void rs_turns_start(void)
{
    static bool started;
    if (started)
        return;
    started = true;
    pthread_t thread;
    int error = rs_start_own_thread(&thread, take_turns, NULL);
    if (error)
        rs_warn("events-turns", "events cannot take turns without a thread (%s); ask for fewer",
                strerror(error));
}

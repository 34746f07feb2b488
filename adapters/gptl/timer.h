/* Starting and stopping, in every case. quick.h has the short cuts.
 * The functions that return an int return as GPTL's do. */
#ifndef RS_GPTL_TIMER_H
#define RS_GPTL_TIMER_H

#include "adapters/gptl/state.h"

/* A handle is checked against the name. Start fills one that is 0, and may be given NULL; stop
 * passes over 0. */
int rs_gptl_start(struct rs_gptl_text text, uintptr_t *handle);
int rs_gptl_stop(struct rs_gptl_text text, uintptr_t handle);

/* Adds `calls` calls that took `seconds` together. */
int rs_gptl_inject(struct rs_gptl_text text, double seconds, int calls);

/* Gives the calling thread's timer a fresh start, and closes what it left open in Rankscope. */
void rs_gptl_timer_abandon(struct rs_gptl_timer *timer);

RS_INLINE void rs_gptl_push(struct rs_gptl_thread *thread, struct rs_gptl_timer *timer,
                            uint64_t now)
{
    timer->route->count++;
    timer->state = RS_GPTL_ON;
    timer->started = now;
    timer->under = thread->top;
    thread->top = timer;
}

RS_INLINE void rs_gptl_count(struct rs_gptl_timer *timer, uint64_t ticks)
{
    timer->state = RS_GPTL_OFF;
    timer->ticks.count++;
    timer->ticks.total += ticks;
    timer->ticks.latest = ticks;
    if (RS_UNLIKELY(ticks < timer->ticks.min))
        timer->ticks.min = ticks;
    if (RS_UNLIKELY(ticks > timer->ticks.max))
        timer->ticks.max = ticks;
}

#endif

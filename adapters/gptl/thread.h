/* GPTL's threads, and the timers and routes that each holds. */
#ifndef RS_GPTL_THREAD_H
#define RS_GPTL_THREAD_H

#include "adapters/gptl/state.h"

/* The calling thread's, made at its first call. NULL, after an error, if it may not have one. */
struct rs_gptl_thread *rs_gptl_thread_attach(void);

/* Whether the caller is in an OpenMP parallel region. */
bool rs_gptl_in_parallel(void);

/* The rest needs the lock, and gives NULL if memory ran out. */

/* Frees its timers. */
void rs_gptl_thread_clear(struct rs_gptl_thread *thread);

/* The one that takes what a thread of Rankscope measures. */
struct rs_gptl_thread *rs_gptl_thread_of_core(struct rs_thread *core);

/* One more than the highest number that has timers, and at least 1. */
int rs_gptl_thread_count(void);

/* NULL if the thread has no such timer; either argument may be NULL. */
struct rs_gptl_timer *rs_gptl_timer_find(const struct rs_gptl_thread *thread,
                                         const struct rs_gptl_name *name);

/* Finds the timer or makes it. */
struct rs_gptl_timer *rs_gptl_timer_add(struct rs_gptl_thread *thread, struct rs_gptl_name *name);

struct rs_gptl_route *rs_gptl_route_add(struct rs_gptl_timer *timer,
                                        const struct rs_gptl_name *parent);

/* Brings the timer's figures up to date, and returns them. */
struct rs_gptl_figures *rs_gptl_timer_settle(struct rs_gptl_timer *timer);

#endif

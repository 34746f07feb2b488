/* Sampling by the threads' CPU timers, where perf events are refused. A signal handler copies the
 * thread's registers and stack. Three choices keep the program from noticing:
 *
 * - The timer counts user time, so it expires only at a scheduler tick in user mode. The signal is
 *   then handled before the next system call, and interrupts none.
 * - The signal is glibc's own for setuid. Programs cannot block, catch, ignore or wait for that
 *   one through glibc, and debuggers pass it on. Those that are not ours go to glibc's handler.
 * - The handler runs on an alternate stack, so the thread's may be nearly full. We stand in front
 *   of sigaltstack to hide ours, and to learn of the program's.
 *
 * We also stand in front of setitimer: our timers end when the program starts a CPU timer.
 *
 * Thread-safe unless noted. */
#ifndef RS_SOURCES_STACKS_TIMERS_H
#define RS_SOURCES_STACKS_TIMERS_H

#include "sources/stacks/threads.h"

/* Once, after the process has made a thread, which is when glibc installs its handler. */
bool rs_timers_begin(void);

/* On the thread itself. Each does nothing if that is so already. */
void rs_timer_start_own(struct rs_sampled *sampled);
void rs_timer_end_own(struct rs_sampled *sampled);

/* On the thread itself, while it is open whether timers will be needed: does all that only it can
 * do, so that another thread can start its timer. */
void rs_timer_prepare_own(struct rs_sampled *sampled);
void rs_timer_unprepare_own(struct rs_sampled *sampled);

/* Does nothing unless the thread is prepared and has no timer yet. */
void rs_timer_start_prepared(struct rs_sampled *sampled);

/* For a thread that never runs our code. It must be known to stay on a roomy stack, where its
 * first signal will be handled. */
void rs_timer_start_other(struct rs_sampled *sampled);

bool rs_timers_hold_samples(void);

/* With the sampler's lock: hands in all samples. Returns for how many nanoseconds there is room
 * for more, if that many threads, at least one, stay busy. */
uint64_t rs_timers_drain(unsigned busy_threads);

/* Whether a thread has gone without samples because its own alternate stack is too small. */
bool rs_timers_lack_room(void);

/* Whether the timers have ended because the program has one of its own. */
bool rs_timers_gave_way(void);

/* Deletes all timers, for good. */
void rs_timers_end(void);

#endif

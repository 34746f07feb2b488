/* Sampling by perf events. The kernel copies a thread's registers and stack into a ring, and the
 * thread notices nothing. All but the first three need the sampler's lock. */
#ifndef RS_SOURCES_STACKS_RINGS_H
#define RS_SOURCES_STACKS_RINGS_H

#include "sources/stacks/threads.h"

/* Whether the kernel would open our event. It is quick, and opens nothing. */
bool rs_rings_are_allowed(void);

/* Opens and closes an event. The first on a machine that has none takes some 10 ms. */
void rs_rings_warm_up(void);

/* Whether a ring has been had. Until then, the timers may yet have to take over. */
bool rs_rings_are_proven(void);

bool rs_rings_hold_samples(void);

/* On the timer's thread: opens rings for threads that run, and takes back those of threads that
 * had slept for long at `looked_at`, or have ended. False if the first could not be had. */
bool rs_rings_tend(uint64_t now, uint64_t looked_at);

/* Hands in all samples. Returns for how many nanoseconds the rings can now be left alone. */
uint64_t rs_rings_drain(void);

/* On any thread: unmaps all rings. Their events end once the timer's thread calls it, or ends. */
void rs_rings_close(void);

#endif

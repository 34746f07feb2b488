/* How often threads are sampled. Periods are nanoseconds of a thread's CPU time. */
#ifndef RS_SOURCES_STACKS_PACE_H
#define RS_SOURCES_STACKS_PACE_H

#include <stdint.h>

enum { RS_SAMPLES_PER_DRAW = 32 }; /* after these, a thread draws a new period */

/* The mean period for `rate` samples a second. Without one (0), it grows with the run's age in
 * nanoseconds, and with the number of busy threads, whose samples one thread has to unwind. */
uint64_t rs_pace_period(unsigned rate, uint64_t age, unsigned busy_threads);

/* The mean period in force. The sampler sets it, and any thread may read it. */
extern _Atomic uint64_t rs_period;

/* Uniform in [0, limit). Both are safe in a signal handler; *state is the caller's, and any. */
uint64_t rs_pace_random(uint64_t *state, uint64_t limit);

/* A period around rs_period, but never near it: a program that keeps that round period must not be
 * met in the same phase each time. */
uint64_t rs_pace_draw(uint64_t *state);

#endif

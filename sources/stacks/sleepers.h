/* The stacks of threads that sleep in the kernel, and so give no samples. /proc tells where they
 * are without waking them. On the timer's thread, with the sampler's lock. */
#ifndef RS_SOURCES_STACKS_SLEEPERS_H
#define RS_SOURCES_STACKS_SLEEPERS_H

#include "sources/stacks/threads.h"

/* Notes the thread's latest stack. False if it is running. */
bool rs_sleeper_look(struct rs_sampled *sampled);

/* Whether its latest stack is that of a worker of OpenMP's runtime or of a BLAS. */
bool rs_sleeper_is_in_pool(const struct rs_sampled *sampled);

#endif

/* The rows of the parallel constructs that a thread has met. */
#ifndef RS_SOURCES_OPENMP_CONSTRUCT_H
#define RS_SOURCES_OPENMP_CONSTRUCT_H

#include "sources/openmp/thread.h"

/* `caller` is the return address of the call into the runtime, and `body` the function that the
 * team runs, or NULL. A full record gives the "(other)" row, or else NULL. */
struct rs_construct_row *rs_construct_find(struct rs_omp_thread *self, const void *caller,
                                           const void *body);

/* After code was unloaded, since other code may take its addresses. Any thread may call it. */
void rs_constructs_forget_addresses(void);

/* Sets the sums of all threads' constructs to 0. */
void rs_constructs_restart(void);

#endif

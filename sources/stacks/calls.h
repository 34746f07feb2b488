/* Which call row a return address belongs to, as the record tells. So a stack shows that its
 * thread was within a call, and no call has to be observed. For one thread at a time. */
#ifndef RS_SOURCES_STACKS_CALLS_H
#define RS_SOURCES_STACKS_CALLS_H

#include "sources/stacks/unwind.h"

/* Takes in the rows that have been added since the last time. */
void rs_calls_catch_up(void);

/* The thread's row, in a region, for the call that returns to frame `depth` of a stack. All 0 if
 * there is none. */
struct rs_in_flight rs_call_returning_to(const struct rs_unwound_stack *stack, unsigned depth,
                                         uint16_t thread, uint32_t region);

#endif

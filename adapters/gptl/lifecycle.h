/* What one dialect alone offers of lifecycle.c. These return as GPTL's functions do. */
#ifndef RS_GPTL_LIFECYCLE_H
#define RS_GPTL_LIFECYCLE_H

#include "adapters/gptl/name.h"

int rs_gptl_reset_timer(struct rs_gptl_text text);

/* Thread 0, outside a parallel region, sets it for all; otherwise it is the caller's own, and
 * follows that one. An empty text unsets it. */
int rs_gptl_prefix_set(struct rs_gptl_text text);

#endif

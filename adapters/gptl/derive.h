/* Timers for what Rankscope measures without GPTL: MPI calls, instrumented functions and other
 * regions. They are read from the record when asked for, so those calls cost no more than before.
 * Everything here needs the lock. */
#ifndef RS_GPTL_DERIVE_H
#define RS_GPTL_DERIVE_H

#include "adapters/gptl/name.h"

/* Adds to the timers what the record has gained, or passes over it while GPTL is not timing. */
void rs_gptl_derive(void);

/* The same for new rows alone, which keeps timers in the order of their first use. */
void rs_gptl_derive_new(void);

/* Finds a name, or gives NULL. If its timers are derived, they are brought up to date. */
const struct rs_gptl_name *rs_gptl_name_current(struct rs_gptl_text text);

/* Call it when the timers are freed. */
void rs_gptl_derive_forget(void);

#endif

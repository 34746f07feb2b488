/* One thread's event sets, and the totals that their readings add up to. */
#ifndef RS_PAPI_METER_H
#define RS_PAPI_METER_H

#include "core/region.h"
#include "papi/plan.h"

/* These five are called with the session's lock held, on any thread. */

/* Starts the plan's sets for a thread, unless they run. Its totals go on from where they were. */
void rs_meter_open(struct rs_thread *thread);

/* Reads and frees them. */
void rs_meter_close(struct rs_thread *thread);

/* Reads what the caller can, and begins the run there. */
void rs_meter_begin_run(struct rs_thread *thread);

/* Moves the thread's samples to the record, once the run has begun. */
void rs_meter_collect(const struct rs_thread *thread);

/* Stops the running one of the multiplexed sets, and starts the next. PAPI's own multiplexing
 * scales totals by a factor of two digits, so a difference of two readings could be negative. */
void rs_meter_switch_set(struct rs_thread *thread);

/* Reads what the caller can. `totals` (may be NULL) gets RS_MAX_COUNTERS counts and the ticks. */
void rs_meter_read(struct rs_thread *thread, struct rs_count *totals, uint64_t *ticks);

/* The thread's own hooks: one reading for each component. */
void rs_meter_enter_region(struct rs_thread *thread, struct rs_region *region, uint64_t now);
void rs_meter_leave_region(struct rs_thread *thread, struct rs_region *region, uint64_t now);
void rs_meter_cross_call(struct rs_thread *thread, bool entering);

/* For a thread that ends: it may have been cancelled in the middle of a reading. */
void rs_meter_abandon_reading(struct rs_thread *thread);

#endif

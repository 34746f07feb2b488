/* RANKSCOPE_EVENTS, counted with PAPI. */
#ifndef RS_PAPI_COUNTERS_H
#define RS_PAPI_COUNTERS_H

/* When measuring starts, after placement and before any thread attaches. */
void rs_counters_start(void);

/* When the process has joined its world, on the thread that initialized MPI. */
void rs_counters_join(void);

#endif

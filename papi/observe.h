#ifndef RS_PAPI_OBSERVE_H
#define RS_PAPI_OBSERVE_H

/* Follows regions and threads from now on, if the plan has a counter. Call it after each request,
 * within rs_session_enter. Until then, nothing costs anything. */
void rs_counters_observe(void);

#endif

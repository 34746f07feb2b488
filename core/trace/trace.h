/* The window of events that RANKSCOPE_TRACE records. */
#ifndef RS_CORE_TRACE_TRACE_H
#define RS_CORE_TRACE_TRACE_H

/* When the process has joined its world and start_tick is set, on the thread that joined. */
void rs_trace_join(void);

#endif

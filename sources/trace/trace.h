/* The window of events that RANKSCOPE_TRACE records. Call each once, in this order. */
#ifndef RS_SOURCES_TRACE_TRACE_H
#define RS_SOURCES_TRACE_TRACE_H

/* Sets the window's memory aside, which takes milliseconds: call it before start_tick is set. */
void rs_trace_prepare(void);

/* When the process has joined its world and start_tick is set, on the thread that joined. */
void rs_trace_join(void);

#endif

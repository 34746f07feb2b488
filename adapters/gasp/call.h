/* The events that are counted as calls, with their bytes and peers. */
#ifndef RS_GASP_CALL_H
#define RS_GASP_CALL_H

#include "adapters/gasp/event.h"

/* For a start, or an atomic event, which is a call that takes no time. */
void rs_gasp_call_start(gasp_context_t context, struct rs_thread *thread, unsigned tag,
                        struct rs_gasp_event *event, bool atomic, struct rs_gasp_place place,
                        va_list arguments);

void rs_gasp_call_end(gasp_context_t context, struct rs_thread *thread, unsigned tag);

#endif

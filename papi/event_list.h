/* From the words that users ask with to the plan. The conditions of plan.h hold. */
#ifndef RS_PAPI_EVENT_LIST_H
#define RS_PAPI_EVENT_LIST_H

#include "papi/plan.h"

/* Adds each word: an event, a derived event, A/B, A/s or "default". With a `problem`, it refuses
 * them for that reason. Returns the last one's event, or NULL if it is refused. */
struct rs_event *rs_event_list_add(const char *list, const char *problem);

#endif

/* From the words that users ask with to the plan. The conditions of plan.h hold. */
#ifndef RS_PAPI_REQUEST_H
#define RS_PAPI_REQUEST_H

#include "papi/plan.h"

/* An event, a derived event, A/B or A/s. NULL if it is refused. */
struct rs_event *rs_request(const char *word);

/* A useful set of events that this processor can count all at once. */
void rs_request_default(void);

#endif

/* Questions about timers that only one dialect has. A negative thread number means the caller. All
 * return as GPTL's do. */
#ifndef RS_GPTL_QUERY_H
#define RS_GPTL_QUERY_H

#include "adapters/gptl/name.h"

int rs_gptl_get_counters(struct rs_gptl_text name, int thread, long long *counters);
int rs_gptl_get_count(struct rs_gptl_text name, int thread, int *count);
int rs_gptl_get_latest(struct rs_gptl_text name, int thread, double *seconds);
int rs_gptl_get_threadwork(struct rs_gptl_text name, double *most, double *imbalance);

#endif

/* Questions about timers. A negative thread number means the caller. All return as GPTL's do. */
#ifndef RS_GPTL_QUERY_H
#define RS_GPTL_QUERY_H

#include "adapters/gptl/name.h"

int rs_gptl_query(struct rs_gptl_text name, int thread, int *count, int *on, double *wall,
                  double *user, double *system, long long *counters, int max_counters);
int rs_gptl_get_counters(struct rs_gptl_text name, int thread, long long *counters);
int rs_gptl_get_count(struct rs_gptl_text name, int thread, int *count);
int rs_gptl_get_wallclock(struct rs_gptl_text name, int thread, double *seconds);
int rs_gptl_get_latest(struct rs_gptl_text name, int thread, double *seconds);
int rs_gptl_get_event(struct rs_gptl_text name, struct rs_gptl_text event, int thread,
                      double *value);
int rs_gptl_get_threadwork(struct rs_gptl_text name, double *most, double *imbalance);

#endif

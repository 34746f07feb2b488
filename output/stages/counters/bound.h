/* Whether counts show that code is bound by memory or by computing. */
#ifndef RS_OUTPUT_STAGES_COUNTERS_BOUND_H
#define RS_OUTPUT_STAGES_COUNTERS_BOUND_H

#include "base/formats/counters.h"

struct rs_processor_use {
    double counts[RS_ROLES]; /* NaN if unknown; the time is in nanoseconds */
    bool is_sampled;         /* at rs_role_periods, so chance has a part in them */
    double waiting;          /* the share of the time in MPI, or idle in OpenMP */
    double miss_cycles;      /* as in struct rs_role_event */
    double clock_rate;       /* the cycles of a busy nanosecond */
};

/* "memory", "computing", or "" if the counts support neither. */
const char *rs_bound_by(const struct rs_processor_use *use);

#endif

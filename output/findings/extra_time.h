/* What a late rank did in its extra time, and why it needed it: from its samples, activities and
 * counters, beside those of the ranks of its role that were on time. */
#ifndef RS_OUTPUT_FINDINGS_EXTRA_TIME_H
#define RS_OUTPUT_FINDINGS_EXTRA_TIME_H

#include "output/findings/laggards.h"

enum rs_cause {
    RS_CAUSE_UNKNOWN,
    RS_CAUSE_MORE_WORK,
    RS_CAUSE_SLOW_CORE,
    RS_CAUSE_CPU_WAIT,
    RS_CAUSE_IO,
    RS_CAUSE_BLOCKED,
    RS_CAUSES,
};

/* Whatever the run does not show is left empty. */
struct rs_extra_time {
    rs_text function, line; /* the first of those that are named */
    bool is_script;
    rs_text places;    /* such as "in f (1.20 s) and g (300 ms)", or "under main" */
    bool is_exclusive; /* the others never run that code */
    enum rs_cause cause;
    bool is_guess;  /* more work could look the same */
    rs_text reason; /* a sentence */
};

struct rs_extra_time rs_extra_time_of(const struct rs_job *job, const struct rs_laggards *set);

#endif

/* Brings the ranks' mixes to the root, in a size that does not grow with the job. A cohort is the
 * ranks with the same main code and about as much work; in a small job, it is one rank. Cohorts
 * follow from each rank's own record and from the job's counts, and so not from the nodes. */
#ifndef RS_OUTPUT_STAGES_ROLES_COHORTS_H
#define RS_OUTPUT_STAGES_ROLES_COHORTS_H

#include "output/stages/roles/mix.h"

struct rs_cohort {
    struct rs_mix mix;
    bool is_rest; /* it pools rare cohorts, whatever their code */
};

struct rs_cohort_member {
    uint32_t cohort; /* a place in `items` */
    float work;      /* as a mix counts it */
};

struct rs_cohorts {
    struct rs_cohort *items; /* most work first, and the rest last */
    size_t count;
    const struct rs_cohort_member *members; /* by position */
};

/* From `end` on. */
const struct rs_cohorts *rs_cohorts(const struct rs_job *job);

#endif

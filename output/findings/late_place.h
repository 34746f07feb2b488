/* Where a set of late ranks spends its extra time, by region and call site. */
#ifndef RS_OUTPUT_FINDINGS_LATE_PLACE_H
#define RS_OUTPUT_FINDINGS_LATE_PLACE_H

#include "output/findings/laggards.h"

struct rs_late_place {
    rs_text region, site; /* may be empty */
    const char *words;    /* such as `in region "solve" (before MPI_Allreduce at app.c:10)` */
    bool is_precise;      /* it has a region, or a source line */
};

struct rs_late_place rs_late_place_of(const struct rs_job *job, const struct rs_laggards *set);

#endif

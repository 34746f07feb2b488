/* What to say of a run with no finding, since "none" alone would read as a clean bill of health. */
#ifndef RS_OUTPUT_FINDINGS_REMARK_H
#define RS_OUTPUT_FINDINGS_REMARK_H

#include "output/stages/stage.h"

/* The words after "none, ": that the run cannot be judged, or where its time goes. */
const char *rs_remark_on_none(const struct rs_job *job, double disturbance);

#endif

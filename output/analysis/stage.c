#include "output/analysis/findings.h"
#include "output/stages.h"

static void end(void *state, struct rs_job *job)
{
    rs_findings_write(state, job);
}

static void summary(void *state, const struct rs_job *job, FILE *out)
{
    (void)job;
    rs_findings_print(state, out);
}

static void release(void *state)
{
    rs_findings_free(state);
}

const struct rs_stage rs_analysis_stage = {
    .state_size = sizeof(struct rs_findings), .end = end, .summary = summary, .release = release};

/* Findings: what is wrong with a run, what it cost and what to try. A rule is a stage whose `judge`
 * adds them. docs/findings.md states each one's conditions. */
#ifndef RS_OUTPUT_FINDINGS_FINDINGS_H
#define RS_OUTPUT_FINDINGS_FINDINGS_H

#include "base/command/ranges.h"
#include "output/stages/stage.h"

struct rs_finding {
    const char *kind;       /* a literal, such as "straggler" */
    struct rs_ranges ranks; /* the culprits */
    double seconds;         /* about how much shorter the run would be without it */
    rs_text region, site;   /* may be empty */
    rs_text evidence;       /* whole sentences: what happened, with figures */
    rs_text advice;         /* whole sentences: what to try */
    bool slows_ranks;       /* it makes its ranks late, so they are not reported as late again */
};

/* Takes over finding->ranks. Whether a finding is worth making is for its rule to decide. */
void rs_finding_add(struct rs_job *job, const struct rs_finding *finding);

/* "rank 3" or "ranks 0-3,8", cut short if there are many ranges. */
const char *rs_finding_name_ranks(const struct rs_ranges *ranks);

/* Those that earlier rules have added. */
const struct rs_list *rs_findings(const struct rs_job *job);

/* Whether a loss is at least `share` of a run of several ranks, and too long to be chance. */
bool rs_worth_reporting(const struct rs_job *job, double seconds, double share);

#endif

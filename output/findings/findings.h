/* Findings: what is wrong with a run, what it cost and what to try. Any stage may add them, up to
 * the end of its `end`. The analysis stage ranks them, writes their table and prints the first. */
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
void rs_finding_add(const struct rs_job *job, const struct rs_finding *finding);

/* "rank 3" or "ranks 0-3,8", cut short if there are many ranges. */
const char *rs_finding_name_ranks(const struct rs_ranges *ranks);

/* The rest is for the analysis stage, whose state begins with this. */
struct rs_findings {
    struct rs_finding *items;
    size_t count, capacity;
};

/* Sorts them, costliest first, and writes the table. */
void rs_findings_write(struct rs_findings *findings, struct rs_job *job);
/* There must be at least one. */
void rs_findings_print(const struct rs_findings *findings, FILE *out);
void rs_findings_free(struct rs_findings *findings);

#endif

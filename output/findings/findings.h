/* Findings: what is wrong with a run, what it cost and what to try. A rule is a stage whose `judge`
 * adds them. docs/findings.md states each one's conditions. */
#ifndef RS_OUTPUT_FINDINGS_FINDINGS_H
#define RS_OUTPUT_FINDINGS_FINDINGS_H

#include "base/command/ranges.h"
#include "output/stages/stage.h"

/* Findings are listed by this, and then by their seconds. */
enum rs_precedence {
    RS_USUAL_PRECEDENCE,
    RS_SHORTAGE_PRECEDENCE, /* it distorts what the others rest on */
    RS_FATAL_PRECEDENCE,    /* the run did not end because of it */
};

struct rs_finding {
    const char *kind;       /* a literal, such as "straggler" */
    struct rs_ranges ranks; /* the culprits */
    double seconds;         /* about how much shorter the run would be without it */
    rs_text region, site;   /* may be empty, like the next two */
    rs_text function;       /* to look at, as the table `code` names it */
    rs_text path;           /* the file that is read or written, as the table `files` names it */
    rs_text evidence;       /* whole sentences: what happened, with figures */
    rs_text advice;         /* whole sentences: what to try */
    bool slows_ranks;       /* short for rs_explain_work with `seconds` for each of `ranks` */
    enum rs_precedence precedence;
};

/* Takes over finding->ranks. Whether a finding is worth making is for its rule to decide. */
void rs_finding_add(struct rs_job *job, const struct rs_finding *finding);

/* "rank 3" or "ranks 0-3,8", cut short if there are many ranges. */
const char *rs_finding_name_ranks(const struct rs_ranges *ranks);

/* Those that earlier rules have added. */
const struct rs_list *rs_findings(const struct rs_job *job);

/* One cause gives one finding. Rules judge in the order of stages.def, causes before symptoms, and
 * each says what it has explained:
 *
 * - Time outside MPI, with rs_explain_work. A later rule takes rs_explained_work off each rank's
 *   work before it compares ranks.
 * - Time in MPI, by adding the mean rank's seconds to job->explained. A later rule takes that off
 *   the waiting that it would report.
 * - Time without a CPU, with rs_explain_disturbance. That can pass for work or waiting on any rank,
 *   so rs_worth_reporting takes it off every later loss, and a rule need do nothing. */

/* `seconds` has a value for every position. The waiting that their unevenness causes is added to
 * job->explained. */
void rs_explain_work(struct rs_job *job, const double *seconds);

/* A value for every position; zeros at first. */
const double *rs_explained_work(const struct rs_job *job);

void rs_explain_disturbance(struct rs_job *job, double seconds);

/* The seconds of the run that a shortage of CPUs can explain. Every run has a little. */
double rs_disturbance(const struct rs_job *job);

/* Whether a loss is at least `share` of the run, and too long to be chance. */
bool rs_is_substantial(const struct rs_job *job, double seconds, double share);

/* Whether a loss between ranks is substantial even without the disturbance. False for one rank. */
bool rs_worth_reporting(const struct rs_job *job, double seconds, double share);

#endif

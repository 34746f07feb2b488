/* Work is time outside MPI. This keeps how much of it each rank did, and where: by region, and by
 * the call site that ends each stretch. */
#ifndef RS_OUTPUT_STAGES_ANALYSIS_WORK_H
#define RS_OUTPUT_STAGES_ANALYSIS_WORK_H

#include "output/stages/stage.h"

/* A region without those nested in it, or the stretches that one call site ends. */
struct rs_work_part {
    rs_text name;     /* the region's path (empty outside all regions), or the site */
    rs_text function; /* of a site, the MPI function that ends most of it on the busiest rank */
    rs_text source;   /* a region's "file:line", or the function around a site; may be empty */
    double total;     /* seconds, over all ranks */
    double most;      /* of one rank */
    int32_t busiest;  /* that rank */
    uint64_t entries; /* on that rank */
    uint64_t pieces;  /* the most that entries and MPI calls cut it into, on any rank */
    bool is_trivial;  /* `function` neither communicates nor waits */
};

/* A rank's part in a task, with what a node that does not know the task needs of it. */
struct rs_share {
    rs_text task;
    float seconds;
    float excess; /* over the mean of the other ranks */
    float pieces;
};

/* The tasks of one sort. Of each rank, only the larger shares are kept. */
struct rs_work_table {
    struct rs_totals *tasks;
    struct rs_list *shares;
};

/* In `answered`, the lists hold the ranks that were asked for; from `end` on, all. */
struct rs_work {
    struct rs_work_table regions, stretches;
    struct rs_list *seconds; /* a double for each rank */
};

const struct rs_work *rs_work(const struct rs_job *job);

/* How long a rank kept another waiting. */
struct rs_delay {
    double seconds;
    double calls; /* it is spread over at least this many; 0 if unknown */
    bool once;    /* the waiting call was made only once */
};

/* From a site's polls that found nothing to its next ones. */
double rs_time_between_polls(const struct rs_call *call);

/* The time that a polling loop with nothing else to do spent between its polls; 0 for any other
 * call. It is outside MPI, but it is not work. */
double rs_spinning_time(const struct rs_call *call);

/* In `rank`: the same, or the time that such a loop slept between its polls. */
double rs_polling_pause(const struct rs_job *job, const struct rs_rank *rank,
                        const struct rs_call *call);

/* Whether a site has no source line. */
bool rs_site_is_address(rs_text site);

/* These two are for the root. */
bool rs_work_has_regions(const struct rs_job *job);

/* A call site in words. The function around it, if known, stands for a bare address. */
const char *rs_work_name_site(const struct rs_job *job, rs_text site);

/* The task in which a rank worked longer than the others by about the delay, and by at least half
 * of it; or NULL. Here and below, a task that ran too seldom to delay so many calls is left out. */
const struct rs_share *rs_ledger_explain(const struct rs_work_table *ledger, int32_t rank,
                                         struct rs_delay delay);

/* The task `name` if the rank spent long enough in it to hide such a delay, else, for a call that
 * was repeated, its longest task; or NULL. */
const struct rs_share *rs_ledger_suspect(const struct rs_work_table *ledger, int32_t rank,
                                         struct rs_delay delay, rs_text name);

#endif

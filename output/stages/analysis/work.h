/* Work is time outside MPI. This keeps how much of it each rank did, and where: by region, and by
 * the call site that ends each stretch. A rank's place in job->ranks is its "position". */
#ifndef RS_OUTPUT_STAGES_ANALYSIS_WORK_H
#define RS_OUTPUT_STAGES_ANALYSIS_WORK_H

#include "output/stages/stage.h"

/* A region without those nested in it, or the stretches that one call site ends. */
struct rs_task {
    rs_text name;     /* the region's path (empty outside all regions), or the site */
    rs_text function; /* of a site, the MPI function that ends most of it on the busiest rank */
    rs_text source;   /* a region's "file:line", or the function around a site; may be empty */
    double total;     /* seconds, over all ranks */
    double most;      /* of one rank */
    uint32_t busiest; /* that rank's position */
    uint64_t entries; /* on that rank */
    uint64_t pieces;  /* the most that entries and MPI calls cut it into, on any rank */

    double open_seconds; /* of the rank that is being added */
    double open_longest; /* of its call rows */
    rs_text open_function;
    uint64_t open_entries, open_calls;
    bool open;
};

/* The tasks of one sort. Of each rank, only the larger shares are kept. */
struct rs_ledger {
    struct rs_index tasks; /* by name */
    struct rs_share {
        uint32_t task;
        float seconds;
    } * shares;
    size_t share_count, share_capacity;
    size_t *ends; /* by position, into shares */
    size_t ranks, end_capacity;
};

struct rs_work {
    struct rs_ledger regions, stretches;
    double *seconds; /* by position */
    size_t capacity;
};

/* How long a rank kept another waiting. */
struct rs_delay {
    double seconds;
    double calls; /* it is spread over at least this many; 0 if unknown */
    bool once;    /* the waiting call was made only once */
};

/* The time that a polling loop with nothing else to do spent between its polls; 0 for any other
 * call. It is outside MPI, but it is not work. */
double rs_spinning_time(const struct rs_call *call);

void rs_work_begin(struct rs_work *work);
void rs_work_add(struct rs_work *work, const struct rs_rank *rank, int32_t thread);
void rs_work_free(struct rs_work *work);

bool rs_work_has_regions(const struct rs_work *work);

/* A call site in words. One without a source line is given the function around it, if known. */
const char *rs_work_name_site(const struct rs_work *work, rs_text site);

static inline const struct rs_task *rs_ledger_task(const struct rs_ledger *ledger, uint32_t number)
{
    return (const struct rs_task *)ledger->tasks.values + number;
}

/* A rank's seconds in a task; 0 if they were too few to keep. */
double rs_ledger_share(const struct rs_ledger *ledger, uint32_t position, uint32_t task);

/* The task in which a rank worked longer than the others by about the delay, and by at least half
 * of it; or NULL. Here and below, a task that ran too seldom to delay so many calls is left out. */
const struct rs_task *rs_ledger_explain(const struct rs_ledger *ledger, uint32_t position,
                                        struct rs_delay delay);

/* The task `name` if the rank spent long enough in it to hide such a delay, else, for a call that
 * was repeated, its longest task; or NULL. */
const struct rs_task *rs_ledger_suspect(const struct rs_ledger *ledger, uint32_t position,
                                        struct rs_delay delay, rs_text name);

#endif

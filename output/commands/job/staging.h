/* How a job's leftover records leave its nodes: each node moves them, a bundle a run, into a
 * shared directory (base/command/slurm.h), and one process merges them there. */
#ifndef RS_OUTPUT_COMMANDS_JOB_STAGING_H
#define RS_OUTPUT_COMMANDS_JOB_STAGING_H

#include "base/command/arguments.h"

#include <stdbool.h>

struct rs_staging {
    const char *job;
    char *spool, *directory;
    struct rs_arguments snapshots; /* the bundles that we wrote of runs that were still alive */
    bool complained;
};

void rs_staging_begin(struct rs_staging *staging, const char *job);

/* What a node's spool held of the job. */
struct rs_spool_census {
    size_t runs, live_runs;
    bool has_first_rank;
};

/* Moves the job's ended runs out of this node's spool. With `snapshots`, it also copies those that
 * are alive, and they count as killed unless a later call finds otherwise. With a step, the live
 * runs of other steps are not looked at. */
struct rs_spool_census rs_staging_hand_in(struct rs_staging *staging, const char *step,
                                          bool snapshots);

/* Writes the profiles of staged runs and deletes their records. Returns how many runs are left. */
enum rs_staged_choice {
    RS_STAGED_ALL,   /* nothing more will come */
    RS_STAGED_WHOLE, /* those with every rank */
    RS_STAGED_STEP,  /* those of one step, which has ended */
};
size_t rs_staging_merge(const struct rs_staging *staging, enum rs_staged_choice choice,
                        const char *step);

/* Prints the command that makes profiles of what is staged, after a sentence's start. */
void rs_staging_tell_command(const struct rs_staging *staging, const char *lead);

#endif

/* The line in a batch script: eval "$(rankscope-run --guard)".
 *
 * Once Slurm is ending a job, it starts no step, so the guard starts one beforehand: a task a node
 * that sleeps until then. A task epilog would need none, but costs a second a task. */
#ifndef RS_OUTPUT_COMMANDS_JOB_GUARD_H
#define RS_OUTPUT_COMMANDS_JOB_GUARD_H

#include "output/commands/job/staging.h"

#define RS_GUARD_READY "rankscope-guard is ready"

/* Starts the step, and prints the shell code that finishes the job as the script exits. */
void rs_guard_start(const struct rs_staging *staging);

#endif

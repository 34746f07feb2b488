/* Questions to Slurm's controller about the job in which we run. */
#ifndef RS_OUTPUT_COMMANDS_JOB_CONTROLLER_H
#define RS_OUTPUT_COMMANDS_JOB_CONTROLLER_H

#include <stdbool.h>

#define RS_GUARD_STEP "rankscope-guard"

struct rs_steps {
    int guards, others; /* the batch script and its like are neither */
};

/* The steps that have not ended; none if Slurm does not answer. To dismiss a guard is to send it
 * SIGURG, which nobody asks for with sbatch --signal. */
struct rs_steps rs_controller_steps(bool dismiss_guards);

/* Whether Slurm is ending the job: it was cancelled or preempted, or its time is up. */
bool rs_controller_job_is_ending(void);

/* The seconds between SIGTERM and SIGKILL. */
int rs_controller_kill_wait(void);

#endif

/* What the collector knows of Slurm. It asks Slurm's commands, so it suits any version. */
#ifndef RS_BASE_COMMAND_SLURM_H
#define RS_BASE_COMMAND_SLURM_H

#include "base/command/arguments.h"
#include "base/steps_variable.h"

#include <stdbool.h>

/* Whether the text is a job's id, such as 12, or an array task's, such as 10_2. */
bool rs_slurm_is_job_id(const char *text);

/* An srun command that starts one task on each node of a running job, in all of its components,
 * beside its other steps and unprofiled. Returns how many: 0, adding nothing, unless it is running.
 */
long rs_slurm_launcher(const char *job, const char *step_name, struct rs_arguments *command);

/* The directory, to be freed, in which a job's nodes hand in what is left in their spools. It is in
 * RANKSCOPE_STAGING or else the current directory; if that cannot be written, in HOME. */
char *rs_slurm_staging(const char *job);

/* The value for RS_STEPS_VARIABLE, to be freed: a hidden file beside the staging directory. */
char *rs_slurm_new_steps_file(const char *job);

/* That variable's value; NULL unless it is this job's, and not inherited from another. */
const char *rs_slurm_steps_file(const char *job);

#endif

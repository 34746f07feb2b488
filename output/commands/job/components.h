/* The components of the heterogeneous job in which we run. Any other job is its only component. */
#ifndef RS_OUTPUT_COMMANDS_JOB_COMPONENTS_H
#define RS_OUTPUT_COMMANDS_JOB_COMPONENTS_H

/* The id of the first, which is the one that every rank records. NULL outside a job. */
const char *rs_components_leader(void);

/* Each one's value of a variable such as SLURM_JOB_ID, joined by commas and to be freed; or NULL.
 */
char *rs_components_join(const char *variable);

#endif

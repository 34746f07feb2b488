/* The mount namespace of a step's tasks, in which a site may give each job its own /dev/shm. The
 * daemon that runs the plugin can be outside it, and it goes with the last task unless someone
 * holds it. So a task, while it is still root's, hands it to the daemon. */
#ifndef RS_BATCH_SLURM_NAMESPACE_H
#define RS_BATCH_SLURM_NAMESPACE_H

#include <stdbool.h>

/* In the daemon, before it forks the tasks. */
void rs_namespace_expect(void);

/* In every task, before it becomes the user's; one of them sends. */
void rs_namespace_hand_over(bool send);

/* In the daemon, once the tasks have started: a descriptor to close, or -1. */
int rs_namespace_take(void);

#endif

/* The mount namespace of a step's tasks, in which a site may give each job its own /dev/shm. The
 * daemon that runs the plugin can be outside it, and it goes with the last task unless someone
 * holds it. So a task, while it is still root's, hands it to the daemon. */
#ifndef RS_BATCH_SLURM_NAMESPACE_H
#define RS_BATCH_SLURM_NAMESPACE_H

/* In the daemon itself. Under SlurmdParameters=contain_spank, its later hooks run in processes that
 * share its memory but not its descriptors, so none of them may open or close one for another. */
void rs_namespace_expect(void);

/* In one task, before it becomes the user's. */
void rs_namespace_hand_over(void);

/* In a hook of the daemon, once the tasks have started: a descriptor to close, or -1. */
int rs_namespace_take(void);

#endif

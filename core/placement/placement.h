/* Where ranks and threads run, and RANKSCOPE_PIN. */
#ifndef RS_CORE_PLACEMENT_PLACEMENT_H
#define RS_CORE_PLACEMENT_PLACEMENT_H

/* When measuring starts, before any thread attaches; before MPI_Init if there is one. */
void rs_placement_start(void);

/* When the process has joined its world, on the thread that initialized MPI. */
void rs_placement_join(void);

/* Brackets MPI's initialization on the calling thread: threads made within are MPI's own, or ours,
 * and are neither counted nor pinned. Brackets nest. */
void rs_placement_enter_mpi_init(void);
void rs_placement_leave_mpi_init(void);

/* Starts a detached thread of ours, which takes no signals. Returns pthread_create's result. */
int rs_placement_start_own_thread(void *(*routine)(void *));

#endif

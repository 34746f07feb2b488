/* Tells the program's threads from MPI's and ours as they are made, by standing in front of
 * pthread_create. Until it is switched on, and once it is off, that only passes calls on. */
#ifndef RS_CORE_WORKERS_H
#define RS_CORE_WORKERS_H

#include <pthread.h>

/* From now on, the program's new threads attach as they start; others run `foreign`. NULL stops. */
void rs_workers_follow(void (*foreign)(void));

/* Threads that the calling thread makes between these two are a library's own, and are neither
 * counted nor pinned. The brackets nest. */
void rs_foreign_threads_begin(void);
void rs_foreign_threads_end(void);

/* pthread_create for a thread of ours, which takes no signals and has a small stack. */
int rs_start_own_thread(pthread_t *handle, void *(*routine)(void *), void *argument);

#endif

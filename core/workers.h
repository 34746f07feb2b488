/* Tells the program's threads from MPI's and ours as they are made, by standing in front of
 * pthread_create. Until it is switched on, and once it is off, that only passes calls on. */
#ifndef RS_CORE_WORKERS_H
#define RS_CORE_WORKERS_H

#include <pthread.h>
#include <stdbool.h>

/* Takes all threads that exist for the program's, and reserves their state. */
void rs_workers_adopt(void);

/* While on, the program's new threads attach as they start, and sources are told of the others. */
void rs_workers_follow(bool on);

/* Threads that the calling thread makes between these two are a library's own, and are neither
 * counted nor pinned. The brackets nest. */
void rs_foreign_threads_begin(void);
void rs_foreign_threads_end(void);

/* pthread_create for a thread of ours, which takes no signals, has a small stack and is inside
 * Rankscope for life (slow.h). */
int rs_start_own_thread(pthread_t *handle, void *(*routine)(void *), void *argument);

#endif

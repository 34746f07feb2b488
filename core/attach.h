/* Gives threads their state, and takes it back when they end. Thread-safe. */
#ifndef RS_CORE_ATTACH_H
#define RS_CORE_ATTACH_H

#include "core/thread.h"

/* Returns rs_self, attaching the thread if need be; NULL if there is no record or no room. */
struct rs_thread *rs_thread_attach(void);

/* State for another thread: the kernel's thread `tid`, which gets it when it attaches, or (0) one
 * that is about to be made and will claim it. NULL if there is no room. */
struct rs_thread *rs_thread_reserve(pid_t tid);

/* Attaches the calling thread, which must not be attached, to reserved state. Returns that. */
struct rs_thread *rs_thread_claim(struct rs_thread *thread);

/* Gives back a worker's reserved state that nobody claimed. */
void rs_thread_release(struct rs_thread *thread);

/* In a forked child that has a copy of the record, on the thread that forked. */
void rs_threads_end_all_but(struct rs_thread *survivor);

#endif

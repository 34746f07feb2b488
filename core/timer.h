/* Periodic work, on a sleeping thread of ours. That thread takes no signals, has a small stack, and
 * lives only while one of the program's does, so it never keeps the process from ending. */
#ifndef RS_CORE_TIMER_H
#define RS_CORE_TIMER_H

#include <stdbool.h>
#include <stdint.h>

struct rs_task {
    /* Returns the nanoseconds until its next run, or 0 for never. It must not call malloc, which
     * would reserve 64 MB of address space for the thread. */
    uint64_t (*run)(void);
    /* Tasks have a descriptor table of their own, and cannot use what other threads have opened.
     * Those that must, set this. They share a second thread, which exists only for them. */
    bool shares_descriptors;
    uint64_t due; /* by rs_nanoseconds; 0 runs it at once */
    _Atomic bool is_hastened;
    struct rs_task *next;
};

/* Runs a task when it is due, and then as it asks. Add each once. False if there is no thread for
 * it. */
bool rs_timer_add(struct rs_task *task);

/* Runs a task that has been added at once, whenever it was due. Takes no lock. */
void rs_timer_hasten(struct rs_task *task);

/* Within a task: whether it may open files. Some containers forbid a table of our own. */
bool rs_timer_may_open(void);

/* Returns once no task runs or will run. */
void rs_timer_stop(void);

/* In a forked child, which has none of the threads: drops all tasks. */
void rs_timer_forget(void);

#endif

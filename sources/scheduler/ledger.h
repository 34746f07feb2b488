/* Keeps a thread's struct rs_schedule_row up to date, from any thread. It only reads the thread's
 * own row, so calls cost no more. Not thread-safe; uses floating point and may change errno. */
#ifndef RS_SOURCES_SCHEDULER_LEDGER_H
#define RS_SOURCES_SCHEDULER_LEDGER_H

#include "core/thread.h"
#include "sources/scheduler/estimate.h"
#include "sources/scheduler/kernel.h"

struct rs_ledger {
    const struct rs_thread_row *activity;
    struct rs_schedule_row *row;
    pid_t tid; /* 0 between lives */
    struct rs_estimate estimate;

    /* At the start of the open window. */
    struct rs_reading {
        uint64_t tick, ns, cpu_ns, inside_ticks, paused_ticks;
    } last;
    struct rs_kernel_account account; /* may be older */
    double unexplained;               /* absence that the kernel's waits do not account for */
};

/* NULL without room. */
struct rs_ledger *rs_ledger_new(const struct rs_thread *thread, unsigned room);

/* Begins a life. */
void rs_ledger_open(struct rs_ledger *ledger, pid_t tid, bool is_newborn);

/* Forgets all before the record's start_tick, which is about now. */
void rs_ledger_restart(struct rs_ledger *ledger);

/* Closes the window, or the life of a thread that is gone. Returns whether it had to read files. */
bool rs_ledger_update(struct rs_ledger *ledger);

void rs_ledger_close(struct rs_ledger *ledger);

/* Whether the thread is now outside all that its row's totals will have time for. */
bool rs_ledger_is_outside(const struct rs_ledger *ledger);

#endif

/* What the sampler keeps for each thread, and the CPU time that its samples have to explain.
 * Thread-safe. */
#ifndef RS_SOURCES_STACKS_THREADS_H
#define RS_SOURCES_STACKS_THREADS_H

#include "base/formats/stacks.h"
#include "core/thread.h"
#include "sources/stacks/cpu_clock.h"
#include "sources/stacks/python.h"

extern struct rs_source rs_stacks_source;

/* Never freed: it passes on with the struct rs_thread. */
struct rs_sampled {
    struct rs_thread *thread;
    struct rs_sampled_thread_row *row;
    /* These are threads.c's. */
    pid_t tid;
    uint64_t readings[RS_CPU_CLOCKS], totals[RS_CPU_CLOCKS], left_out;
    /* These are the sampler's. Times are by rs_nanoseconds. */
    uint64_t ran_at;  /* when it was last found to have used the CPU */
    uint64_t seen_at; /* when its latest stack was last noted, or looked for */
    uint64_t cpu_when_asleep;
    struct rs_ring *ring;
    struct rs_cpu_timer *timer;
    struct rs_python_thread python;
};

/* Made on first use; NULL if there is no room. */
struct rs_sampled *rs_sampled_of(struct rs_thread *thread);

/* NULL if it has not been made. */
static inline struct rs_sampled *rs_sampled_find(const struct rs_thread *thread)
{
    return __atomic_load_n(&thread->state[rs_stacks_source.slot], __ATOMIC_ACQUIRE);
}

/* Adds what the thread has used since the last update to its row, and returns that. The first
 * update in a thread's life only starts the count. */
uint64_t rs_sampled_update(struct rs_sampled *sampled);

/* Time by the thread's ticks as exact time. The two drift apart on a shared core, where the
 * scheduler acts in step with the ticks. */
uint64_t rs_sampled_exact(const struct rs_sampled *sampled, uint64_t nanoseconds);

/* Takes CPU time out of the row that does not belong to the run. */
void rs_sampled_leave_out(struct rs_sampled *sampled, uint64_t nanoseconds);

#endif

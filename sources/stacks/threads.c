#include "sources/stacks/threads.h"

#include "core/arena.h"
#include "core/clock.h"
#include "core/record.h"
#include "core/slow.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* So that a thousand threads' rows take 150 kB. */
static size_t frames_for(const struct rs_thread *thread)
{
    return thread->number < 8 ? 92 : thread->number < 64 ? 20 : 4;
}

struct rs_sampled *rs_sampled_of(struct rs_thread *thread)
{
    static bool is_full;
    if (rs_sampled_find(thread))
        return rs_sampled_find(thread);
    RS_SLOW_PATH(&lock);
    struct rs_sampled *sampled = rs_sampled_find(thread);
    if (sampled || is_full || !(sampled = rs_arena_allocate(sizeof *sampled)))
        return sampled;
    const struct rs_sampled_thread_row empty = {
        .block = {.kind = RS_BLOCK_SAMPLED_THREAD, .thread = thread->number}};
    size_t size = sizeof empty + frames_for(thread) * sizeof *empty.frames;
    sampled->thread = thread;
    sampled->row = rs_record_append(&empty, sizeof empty, size, rs_stacks_source.room);
    is_full = !sampled->row;
    if (is_full)
        return NULL;
    sampled->row->block.filled = (uint32_t)size;
    __atomic_store_n(&thread->state[rs_stacks_source.slot], sampled, __ATOMIC_RELEASE);
    return sampled;
}

static void write_row(const struct rs_sampled *sampled)
{
    const uint64_t *totals = sampled->totals;
    uint64_t all = totals[RS_CLOCK_USER_AND_KERNEL];
    unsigned __int128 kernel = rs_elapsed(totals[RS_CLOCK_USER], all);
    sampled->row->cpu_ns = rs_elapsed(sampled->left_out, totals[RS_CLOCK_EXACT]);
    sampled->row->kernel_ns = all ? (uint64_t)(kernel * sampled->row->cpu_ns / all) : 0;
}

uint64_t rs_sampled_update(struct rs_sampled *sampled)
{
    RS_SLOW_PATH(&lock);
    pid_t tid = __atomic_load_n(&sampled->thread->tid, __ATOMIC_RELAXED);
    uint64_t before = sampled->totals[RS_CLOCK_EXACT];
    bool is_new = tid != sampled->tid;
    sampled->tid = tid;
    for (int clock = RS_CLOCK_EXACT; clock >= 0 && tid; clock--) {
        uint64_t reading = rs_cpu_time(tid, (enum rs_cpu_clock)clock);
        if (!is_new && reading <= sampled->readings[clock] && clock == RS_CLOCK_EXACT)
            return 0;
        sampled->totals[clock] += is_new ? 0 : rs_elapsed(sampled->readings[clock], reading);
        sampled->readings[clock] = reading;
    }
    write_row(sampled);
    return sampled->totals[RS_CLOCK_EXACT] - before;
}

uint64_t rs_sampled_exact(const struct rs_sampled *sampled, uint64_t nanoseconds)
{
    const uint64_t prior = 100000000; /* a few ticks prove little */
    RS_SLOW_PATH(&lock);
    return (uint64_t)((unsigned __int128)nanoseconds * (sampled->totals[RS_CLOCK_EXACT] + prior) /
                      (sampled->totals[RS_CLOCK_USER_AND_KERNEL] + prior));
}

void rs_sampled_leave_out(struct rs_sampled *sampled, uint64_t nanoseconds)
{
    RS_SLOW_PATH(&lock);
    sampled->left_out += nanoseconds;
    write_row(sampled);
}

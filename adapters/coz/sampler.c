#include "adapters/coz/sampler.h"

#include "core/arena.h"
#include "core/clock.h"
#include "core/map.h"
#include "core/observer.h"
#include "core/placement/placement.h"
#include "core/proc.h"
#include "core/warn.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

/* The mean pause between looks grows with the run: a short one needs many looks to be accurate, and
 * a long one should not pay for more than it needs. */
enum { SHORTEST_PAUSE_US = 500, LONGEST_PAUSE_US = 10000, PAUSES_IN_A_RUN = 4000 };

enum { LIFE_CHECK_US = 1000000 };

struct watched {
    struct rs_progress_block *point;
    struct watched *next;
};

static struct watched *_Atomic watched;
static atomic_bool finished;

static uint64_t microseconds(void)
{
    return rs_nanoseconds() / 1000;
}

static void look(struct rs_progress_block *point, uint64_t elapsed_us)
{
    /* Pairs that pass between two reads would seem to be in flight at once, so read until no end
     * came between, or a few times and then take the middle. */
    uint64_t before, begun, after;
    int attempts = 8;
    do {
        before = __atomic_load_n(&point->finished.count, __ATOMIC_ACQUIRE);
        begun = __atomic_load_n(&point->begun.count, __ATOMIC_ACQUIRE);
        after = __atomic_load_n(&point->finished.count, __ATOMIC_ACQUIRE);
    } while (before != after && --attempts);
    uint64_t ended = before + (after - before) / 2;
    if (begun > ended) {
        point->in_flight_us += (begun - ended) * elapsed_us;
        point->busy_samples++;
    }
}

/* Random, so that the looks cannot fall in step with a periodic program. */
static void pause_for(uint64_t age_us)
{
    uint64_t mean = age_us / PAUSES_IN_A_RUN;
    mean = mean < SHORTEST_PAUSE_US ? SHORTEST_PAUSE_US : mean;
    mean = mean > LONGEST_PAUSE_US ? LONGEST_PAUSE_US : mean;
    uint64_t pause_us = mean / 2 + rs_hash(0, rs_nanoseconds()) % mean;
    nanosleep(&(struct timespec){.tv_nsec = (long)pause_us * 1000}, NULL);
}

/* A process whose main thread called pthread_exit ends with its last thread, which must not be left
 * to be this one. The ended main thread is still counted, as a zombie. */
static bool program_has_ended(void)
{
    char status[4096];
    return rs_proc_read("/proc/self/status", status, sizeof status) &&
           strstr(status, "\nState:\tZ") && strstr(status, "\nThreads:\t2\n");
}

static void *sample(void *unused)
{
    pthread_setname_np(pthread_self(), "rankscope-coz");
    uint64_t start = microseconds(), previous = start, checked = start;
    for (pause_for(0); !finished; pause_for(previous - start)) {
        uint64_t now = microseconds();
        for (const struct watched *each = watched; each; each = each->next)
            look(each->point, now - previous);
        previous = now;
        if (now - checked > LIFE_CHECK_US) {
            if (program_has_ended())
                break;
            checked = now;
        }
    }
    return unused;
}

static void finish(void)
{
    finished = true;
}

static int start_thread(void)
{
    static const struct rs_observer observer = {.finish = finish};
    rs_observe(&observer);
    return rs_placement_start_own_thread(sample);
}

void rs_progress_sample(struct rs_progress_block *point)
{
    struct watched *entry = rs_arena_allocate(sizeof *entry);
    bool sampled = entry;
    if (entry) {
        *entry = (struct watched){point, watched};
        watched = entry;
        sampled = entry->next || start_thread() == 0;
    }
    if (!sampled)
        rs_warn("coz-sampler", "cannot start sampling Coz's latency points (too many threads, or "
                               "no memory): they are counted, but their latency is unknown");
}

#include "adapters/coz/sampler.h"

#include "core/arena.h"
#include "core/clock.h"
#include "core/map.h"
#include "core/timer.h"
#include "core/warn.h"

#include <stdatomic.h>

/* The mean pause between looks grows with the run: a short one needs many looks to be accurate, and
 * a long one should not pay for more than it needs. */
enum { SHORTEST_PAUSE_US = 500, LONGEST_PAUSE_US = 10000, PAUSES_IN_A_RUN = 4000 };

struct watched {
    struct rs_progress_block *point;
    struct watched *next;
};

static struct watched *_Atomic watched;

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
static uint64_t pause_after(uint64_t age_us)
{
    uint64_t mean = age_us / PAUSES_IN_A_RUN;
    mean = mean < SHORTEST_PAUSE_US ? SHORTEST_PAUSE_US : mean;
    mean = mean > LONGEST_PAUSE_US ? LONGEST_PAUSE_US : mean;
    return 1000 * (mean / 2 + rs_hash(0, rs_nanoseconds()) % mean);
}

static uint64_t sample(void)
{
    static uint64_t start, previous;
    uint64_t now = microseconds();
    if (!start)
        start = previous = now;
    for (const struct watched *each = watched; each && now > previous; each = each->next)
        look(each->point, now - previous);
    previous = now;
    return pause_after(now - start);
}

void rs_progress_sample(struct rs_progress_block *point)
{
    static struct rs_task task = {.run = sample};
    struct watched *entry = rs_arena_allocate(sizeof *entry);
    bool sampled = entry;
    if (entry) {
        *entry = (struct watched){point, watched};
        watched = entry;
        sampled = entry->next || rs_timer_add(&task);
    }
    if (!sampled)
        rs_warn("coz-sampler", "cannot start sampling Coz's latency points (too many threads, or "
                               "no memory): they are counted, but their latency is unknown");
}

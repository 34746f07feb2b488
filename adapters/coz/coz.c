/* The one symbol that Coz's coz.h needs. The program looks it up with dlsym, keeps the counter that
 * it returns and adds to it without calling us again. So the only way to know how many operations
 * of a latency point are in flight is to look, from the timer's thread. */
#include "base/formats/progress.h"
#include "core/arena.h"
#include "core/clock.h"
#include "core/name.h"
#include "core/record.h"
#include "core/slow.h"
#include "core/timer.h"
#include "core/warn.h"
#include "runtime/runtime.h"

#include <string.h>

enum { COZ_THROUGHPUT = 1, COZ_BEGIN = 2, COZ_END = 3 };

RS_EXPORT struct rs_progress_counter *_coz_get_counter(int type, const char *name);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rs_map points = RS_EMPTY_MAP; /* by the name's hash and the kind */

/* The mean pause between looks grows with the run: a short one needs many looks to be accurate, and
 * a long one should not pay for more than it needs. */
enum { SHORTEST_PAUSE_US = 500, LONGEST_PAUSE_US = 10000, PAUSES_IN_A_RUN = 4000 };

struct watched {
    struct rs_progress_block *point;
    struct watched *next;
};

static struct watched *_Atomic watched;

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
    uint64_t now = rs_nanoseconds() / 1000;
    if (!start)
        start = previous = now;
    for (const struct watched *each = watched; each && now > previous; each = each->next)
        look(each->point, now - previous);
    previous = now;
    return pause_after(now - start);
}

static void watch(struct rs_progress_block *point)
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

static struct rs_progress_block *find_or_add(enum rs_progress_kind kind, const char *name)
{
    uint64_t hash = rs_hash_text(0, name, strlen(name));
    struct rs_progress_block *point;
    while ((point = rs_map_get(&points, hash, kind)) && strcmp(point->name, name) != 0)
        hash++;
    if (point)
        return point;

    struct rs_progress_block head = {
        .block.kind = RS_BLOCK_PROGRESS, .kind = kind, .first_tick = rs_ticks()};
    point = rs_record_append_text(&head, sizeof head, name, NULL, RS_ROOM_ORDINARY);
    if (!point || !rs_map_put(&points, hash, kind, point)) {
        rs_warn("coz-room", "no room for the Coz progress point \"%.80s\"; raise RANKSCOPE_MEMORY",
                name);
        return NULL;
    }
    if (kind == RS_PROGRESS_LATENCY)
        watch(point);
    return point;
}

struct rs_progress_counter *_coz_get_counter(int type, const char *name)
{
    if (rs_slow_depth || !rs_runtime_thread())
        return NULL;
    if (type < COZ_THROUGHPUT || type > COZ_END) {
        rs_warn("coz-type", "Coz progress points of the unknown type %d are not counted", type);
        return NULL;
    }
    if (!name || strnlen(name, RS_NAME_LIMIT + 1) > RS_NAME_LIMIT) {
        rs_warn("coz-name",
                "a Coz progress point is not counted: its name is NULL or longer than "
                "%d bytes",
                RS_NAME_LIMIT);
        return NULL;
    }
    RS_SLOW_PATH(&lock);
    struct rs_progress_block *point =
        find_or_add(type == COZ_THROUGHPUT ? RS_PROGRESS_THROUGHPUT : RS_PROGRESS_LATENCY, name);
    if (!point)
        return NULL;
    return type == COZ_BEGIN ? &point->begun : &point->finished;
}

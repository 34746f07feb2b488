/* The source of the time that threads spend asleep, or ready to run without a CPU. */
#include "core/clock.h"
#include "core/record.h"
#include "core/slow.h"
#include "core/timer.h"
#include "sources/scheduler/allocation.h"
#include "sources/scheduler/ledger.h"

/* In nanoseconds. Windows and the gaps between samples grow with the run. */
enum {
    SHORTEST_WINDOW = 50000000,
    LONGEST_WINDOW = 1000000000,
    WINDOWS_IN_A_LIFE = 64,
    WINDOW_FOR_EACH_ACCOUNT = 10000000, /* which takes tens of microseconds to read */
    SHORTEST_GAP = 4000000,
    LONGEST_GAP = 100000000,
    SAMPLES_IN_A_LIFE = 1000,
    LATE = 400000,
};

/* Where we share a CPU with the thread, a late sample tends to come just as that falls asleep. */
static const double late_weight = 0.1;

struct rs_source rs_scheduler_source;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool over;

/* Begins a hook, which then runs alone. In a forked child, the lock may be held. */
#define LOCK_OR_RETURN(...) \
    if (__atomic_load_n(&over, __ATOMIC_RELAXED)) \
        return __VA_ARGS__; \
    RS_SLOW_PATH(&lock); \
    RS_KEEP_FLOATING_POINT; \
    if (over) \
    return __VA_ARGS__

static struct rs_ledger *ledger_of(const struct rs_thread *thread)
{
    return thread->state[rs_scheduler_source.slot];
}

static struct rs_ledger *open_ledger_of(const struct rs_thread *thread)
{
    return ledger_of(thread) && ledger_of(thread)->tid ? ledger_of(thread) : NULL;
}

static void open_ledger(struct rs_thread *thread, pid_t tid, bool is_newborn)
{
    if (!ledger_of(thread))
        thread->state[rs_scheduler_source.slot] = rs_ledger_new(thread, rs_scheduler_source.room);
    if (ledger_of(thread))
        rs_ledger_open(ledger_of(thread), tid, is_newborn);
}

static void begin_thread(struct rs_thread *thread)
{
    LOCK_OR_RETURN();
    if (!open_ledger_of(thread))
        open_ledger(thread, thread->tid, true);
}

static void end_thread(struct rs_thread *thread)
{
    LOCK_OR_RETURN();
    if (open_ledger_of(thread))
        rs_ledger_close(ledger_of(thread));
}

/* Returns how many accounts were read. */
static unsigned update_all(void)
{
    unsigned accounts = 0;
    for (const struct rs_thread *thread = rs_threads(); thread; thread = thread->next)
        if (open_ledger_of(thread))
            accounts += rs_ledger_update(ledger_of(thread));
    return accounts;
}

static struct rs_ledger *next_in_doubt(void)
{
    static const struct rs_thread *last;
    const struct rs_thread *thread = last = last ? last : rs_threads();
    while (thread) {
        thread = thread->next ? thread->next : rs_threads();
        struct rs_ledger *ledger = open_ledger_of(thread);
        if (ledger &&
            (ledger->estimate.of[RS_ASLEEP].curiosity || ledger->estimate.of[RS_READY].curiosity)) {
            last = thread;
            return ledger;
        }
        if (thread == last)
            break;
    }
    return NULL;
}

static void sample(struct rs_ledger *ledger, bool is_late)
{
    bool is_outside = rs_ledger_is_outside(ledger);
    char state = rs_kernel_state(ledger->tid);
    enum rs_absence absence = state == 'R' ? RS_READY : RS_ASLEEP;
    if (state && ledger->estimate.of[absence].curiosity &&
        (absence == RS_ASLEEP || rs_kernel_is_kept_waiting(ledger->tid)) &&
        is_outside == rs_ledger_is_outside(ledger))
        rs_estimate_sample(&ledger->estimate, absence, is_outside,
                           is_late && absence == RS_ASLEEP ? late_weight : 1);
}

static uint64_t within(uint64_t least, uint64_t value, uint64_t most)
{
    return value < least ? least : value > most ? most : value;
}

static uint64_t look(void);
static struct rs_task task = {.run = look};
static uint64_t born, window_end;

/* A thread that keeps its CPU, or loses it only in calls or only outside them, is not sampled. */
static uint64_t look(void)
{
    LOCK_OR_RETURN(0);
    if (!rs_timer_may_open() || __atomic_load_n(&rs_record->end_tick, __ATOMIC_RELAXED))
        return 0;
    uint64_t now = rs_nanoseconds();
    struct rs_ledger *doubtful = next_in_doubt();
    if (doubtful)
        sample(doubtful, now - task.due > LATE);
    if (now >= window_end) {
        uint64_t least = within(SHORTEST_WINDOW, (uint64_t)update_all() * WINDOW_FOR_EACH_ACCOUNT,
                                LONGEST_WINDOW);
        window_end = now + within(least, (now - born) / WINDOWS_IN_A_LIFE, LONGEST_WINDOW);
        doubtful = doubtful ? doubtful : next_in_doubt();
    }
    /* At random, so that samples cannot fall in step with the program's loop. */
    uint64_t gap = within(SHORTEST_GAP, (now - born) / SAMPLES_IN_A_LIFE, LONGEST_GAP);
    return doubtful ? gap / 2 + rs_mix(now) % gap : window_end - now;
}

/* Also in a forked child, which has the ledgers of its parent's threads. */
static void adopt_all(void)
{
    for (struct rs_thread *thread = rs_threads(); thread; thread = thread->next) {
        pid_t tid = __atomic_load_n(&thread->tid, __ATOMIC_RELAXED);
        if (tid)
            open_ledger(thread, tid, false);
        else if (ledger_of(thread))
            ledger_of(thread)->tid = 0;
    }
}

static void start(void)
{
    LOCK_OR_RETURN();
    rs_allocation_note();
    adopt_all();
}

static void join(void)
{
    {
        LOCK_OR_RETURN();
        adopt_all();
        born = rs_nanoseconds();
        task.due = window_end = born + SHORTEST_WINDOW;
    }
    rs_timer_add(&task);
}

static void begin_run(void)
{
    LOCK_OR_RETURN();
    for (const struct rs_thread *thread = rs_threads(); thread; thread = thread->next)
        if (ledger_of(thread))
            rs_ledger_restart(ledger_of(thread));
}

static void finish(void)
{
    LOCK_OR_RETURN();
    update_all();
    __atomic_store_n(&over, true, __ATOMIC_RELAXED);
}

static void forked(void)
{
    over = true;
}

static void resume(void)
{
    adopt_all();
    over = false;
}

struct rs_source rs_scheduler_source = {
    .name = "scheduler",
    .percent = 5,
    .start = start,
    .join = join,
    .begin_run = begin_run,
    .finish = finish,
    .forked = forked,
    .resume = resume,
    .thread_begin = begin_thread,
    .thread_end = end_thread,
};

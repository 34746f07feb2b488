/* Sampled stacks, as a source. Perf events (rings.h) or CPU timers (timers.h) copy a thread's
 * registers and the top of its stack. A task on the timer's thread unwinds them in batches and
 * counts them in the record, so the program's threads never unwind, allocate or wait for a sample.
 */
#include "core/clock.h"
#include "core/descriptors.h"
#include "core/marks.h"
#include "core/slow.h"
#include "core/timer.h"
#include "core/workers.h"
#include "sources/stacks/objects.h"
#include "sources/stacks/pace.h"
#include "sources/stacks/rings.h"
#include "sources/stacks/sample.h"
#include "sources/stacks/sleepers.h"
#include "sources/stacks/timers.h"
#include "sources/stacks/tree.h"
#include "sources/stacks/way.h"

#include <stdatomic.h>

static const uint64_t MILLISECOND = 1000000, SECOND = 1000000000, BETWEEN_HASTES = 20000000;
enum { OTHER_BYTES = 256 << 10, SLEEPERS_AT_ONCE = 32 };

static uint64_t work(void);

/* The sampler's lock. The timer's thread holds it for a batch, and takes no lock of the program's
 * or the loader's meanwhile. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t batch_done = PTHREAD_COND_INITIALIZER;
static struct rs_task task = {.run = work};
static _Atomic enum rs_way way;
static atomic_bool is_running, is_warm;
static _Atomic uint64_t hastened_at;
static const char *advice;
static bool prefers_timers, has_fallen_back;
static unsigned rate, busy_threads = 1;
static uint64_t begun_at, looked_at, next_look;

static void take_way(enum rs_way chosen)
{
    if (chosen == RS_WAY_TIMER && !rs_timers_begin()) {
        chosen = RS_WAY_OFF;
        advice = "Perf events are refused, and this C library has no signal to spare for a CPU "
                 "timer. Allow perf events (kernel.perf_event_paranoid 2 or less).";
    }
    way = chosen;
    is_running = chosen != RS_WAY_OFF;
    rs_record_fact("stacks", chosen == RS_WAY_PERF ? "perf" : is_running ? "timer" : "off");
    rs_record_fact("stacks_advice", is_running ? NULL : advice);
}

#define TIMERS_LACK(remedy) \
    (prefers_timers ? remedy "." \
                    : remedy ", or allow perf events (kernel.perf_event_paranoid 2 or less).")

static void advise_once(bool *done, const char *text)
{
    if (!*done)
        rs_record_fact("stacks_advice", text);
    *done = true;
}

static void look_at_sleeper(struct rs_sampled *sampled, uint64_t now)
{
    sampled->seen_at = now;
    if (!rs_sleeper_look(sampled))
        return;
    sampled->cpu_when_asleep = sampled->row->cpu_ns + 1;
    if (way == RS_WAY_TIMER && !sampled->timer && rs_sleeper_is_in_pool(sampled))
        rs_timer_start_other(sampled);
}

/* Reads the threads' CPU time, and finds where those are that give no samples. */
static void look(uint64_t now)
{
    static bool told_of_older;
    uint64_t used = 0, count = 0;
    int sleepers = 0;
    for (struct rs_thread *thread = rs_threads(); thread; thread = thread->next, count++) {
        struct rs_sampled *sampled = thread->tid ? rs_sampled_of(thread) : NULL;
        uint64_t more = sampled ? rs_sampled_update(sampled) : 0;
        used += more;
        if (!sampled)
            continue;
        if (more)
            sampled->ran_at = now;
        if (way == RS_WAY_TIMER && has_fallen_back)
            rs_timer_start_prepared(sampled);
        bool lacks_timer = way == RS_WAY_TIMER && !sampled->timer && !rs_timers_gave_way();
        if (sampled->cpu_when_asleep != sampled->row->cpu_ns + 1 &&
            rs_elapsed(sampled->seen_at, now) > (lacks_timer ? 0 : SECOND / 2) &&
            sleepers++ < SLEEPERS_AT_ONCE)
            look_at_sleeper(sampled, now);
        if (lacks_timer && sampled->row->cpu_ns > SECOND)
            advise_once(&told_of_older, TIMERS_LACK("Threads that are older than MPI_Init were not "
                                                    "sampled. Start them after it"));
    }
    if (now - looked_at > 20 * MILLISECOND)
        busy_threads = (unsigned)(used * 15 / 16 / (now - looked_at)) + 1;
    rs_period = rs_pace_period(rate, now - begun_at, busy_threads);
    looked_at = now;
    next_look = now + (count > 50 ? 2 * count : count > 1 ? 100 : 500) * MILLISECOND;
}

static uint64_t drain(void)
{
    static bool told_of_stack, told_of_itimer;
    if (way == RS_WAY_PERF)
        return rs_rings_drain();
    uint64_t pause = rs_timers_drain(busy_threads);
    if (rs_timers_lack_room())
        advise_once(&told_of_stack, TIMERS_LACK("Threads with a small sigaltstack were not "
                                                "sampled. Give it 64 kB"));
    if (rs_timers_gave_way())
        advise_once(&told_of_itimer,
                    TIMERS_LACK("Sampling ended when the program set a CPU timer, as gprof does. "
                                "Run without that"));
    return pause;
}

static uint64_t work(void)
{
    RS_SLOW_PATH(&lock);
    if (is_running && !rs_timer_may_open()) {
        advice = "Rankscope's thread may not have descriptors of its own. Allow close_range or "
                 "unshare in the container's seccomp profile.";
        rs_timers_end();
        take_way(RS_WAY_OFF);
    }
    if (!is_running) {
        rs_rings_close();
        return 0;
    }
    uint64_t now = rs_nanoseconds();
    rs_samples_begin();
    if (way == RS_WAY_PERF && is_warm && !rs_rings_tend(now, looked_at)) {
        take_way(rs_way_without_perf(&advice));
        has_fallen_back = true;
        next_look = now;
    }
    uint64_t pause = is_running ? drain() : 1;
    if (is_running && now >= next_look)
        look(now);
    pthread_cond_broadcast(&batch_done);
    /* A look can wait for a batch, but no ring may be open that would bring one. */
    uint64_t longest = rs_elapsed(now, next_look) + 50 * MILLISECOND;
    if (rs_elapsed(hastened_at, now) < BETWEEN_HASTES)
        longest = BETWEEN_HASTES;
    pause = pause < longest ? pause : longest;
    return pause < SECOND ? pause : SECOND;
}

/* On a thread that nobody waits for, so that even the shortest run ends in time. */
static void *warm_up(void *unused)
{
    if (rs_descriptors_detach(0))
        rs_rings_warm_up();
    is_warm = true;
    rs_timer_hasten(&task);
    return unused;
}

static void start_timer(struct rs_thread *thread)
{
    struct rs_sampled *sampled = is_running ? rs_sampled_of(thread) : NULL;
    if (!sampled)
        return;
    sampled->python.handle = pthread_self();
    if (way == RS_WAY_TIMER)
        rs_timer_start_own(sampled);
    else if (!rs_rings_are_proven()) /* it may never run our code again */
        rs_timer_prepare_own(sampled);
    else
        rs_timer_unprepare_own(sampled);
}

static void add_python(const struct rs_sample *sample, struct rs_unwound_stack *stack)
{
    if (sample->python)
        rs_python_stack_merge(sample->python, stack);
}

/* Only a timer's samples can have Python's frames. */
static enum rs_way way_for_python(void)
{
    const char *unused;
    rs_stacks_interpreter = add_python;
    prefers_timers = rs_way_without_perf(&unused) == RS_WAY_TIMER;
    if (prefers_timers)
        return RS_WAY_TIMER;
    rs_record_fact("stacks_advice",
                   "Samples show the interpreter and not Python's functions, under "
                   "a debugger, and with nohz_full before Linux 6.1.");
    return RS_WAY_PERF;
}

static void join(void)
{
    bool has_python = rs_python_stacks_begin(); /* asks the loader, so not under the lock */
    RS_SLOW_PATH(&lock);
    rate = (unsigned)rs_setting_number(RS_SETTING_STACKS);
    rs_period = rs_pace_period(rate, 0, 1);
    enum rs_way chosen = rs_way_choose(&advice);
    if (has_python && chosen != RS_WAY_OFF)
        chosen = way_for_python();
    task.due = UINT64_MAX;
    if (chosen != RS_WAY_OFF && !rs_timer_add(&task)) {
        chosen = RS_WAY_OFF;
        advice = "Rankscope could not start its thread. Raise the limit of processes (ulimit -u).";
    }
    take_way(chosen);
    pthread_t warming;
    if (way == RS_WAY_PERF && rs_start_own_thread(&warming, warm_up, NULL) == 0)
        pthread_detach(warming);
    else
        is_warm = true;
    begun_at = looked_at = rs_nanoseconds();
    for (struct rs_thread *thread = rs_threads(); thread && is_running; thread = thread->next)
        if (thread->tid && rs_sampled_of(thread))
            rs_sampled_update(rs_sampled_of(thread));
    next_look = begun_at + (way == RS_WAY_TIMER && rs_threads()->next ? 0 : 50 * MILLISECOND);
}

static void begin_run(void)
{
    if (rs_self)
        start_timer(rs_self);
    if (is_running && is_warm)
        rs_timer_hasten(&task);
}

static void thread_begin(struct rs_thread *thread)
{
    rs_marks_attach(thread);
    if (!is_running || !rs_sampled_of(thread))
        return;
    rs_sampled_update(rs_sampled_of(thread));
    start_timer(thread);
    /* It needs a ring. Some programs make threads without end, so later ones share a batch. */
    uint64_t now = rs_nanoseconds();
    if (way == RS_WAY_PERF && rs_elapsed(hastened_at, now) > BETWEEN_HASTES) {
        hastened_at = now;
        rs_timer_hasten(&task);
    }
}

static void thread_end(struct rs_thread *thread)
{
    struct rs_sampled *sampled = rs_sampled_find(thread);
    if (sampled && is_running)
        rs_sampled_update(sampled);
    if (sampled && (way == RS_WAY_TIMER || sampled->timer))
        rs_timer_end_own(sampled);
}

static void control(struct rs_thread *thread, int level)
{
    (void)thread;
    (void)level;
    rs_samples_note_pause();
}

/* Samples have to be named while their code is still there. */
static void unloading(void)
{
    if (!is_running)
        return;
    rs_objects_expect_unloading();
    /* The thread may hold any lock, so it does not wait for ever. */
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec++;
    if (pthread_mutex_timedlock(&lock, &limit) != 0)
        return;
    if (is_running && (way == RS_WAY_PERF ? rs_rings_hold_samples() : rs_timers_hold_samples())) {
        rs_timer_hasten(&task);
        pthread_cond_timedwait(&batch_done, &lock, &limit);
    }
    pthread_mutex_unlock(&lock);
}

static void finish(void)
{
    if (!is_running)
        return;
    RS_SLOW_PATH(&lock);
    if (!atomic_exchange(&is_running, false))
        return;
    rs_timers_end();
    for (const struct rs_thread *thread = rs_threads(); thread; thread = thread->next)
        if (rs_sampled_find(thread))
            rs_sampled_update(rs_sampled_find(thread));
    rs_samples_begin();
    drain();
    rs_rings_close();
    pthread_cond_broadcast(&batch_done);
}

static void forked(void)
{
    is_running = false;
}

static size_t extra_bytes(void)
{
    return RS_TREE_BYTES + OTHER_BYTES;
}

struct rs_source rs_stacks_source = {
    .name = "stacks",
    .setting = RS_SETTING_STACKS,
    .extra_bytes = extra_bytes,
    .join = join,
    .begin_run = begin_run,
    .finish = finish,
    .forked = forked,
    .thread_begin = thread_begin,
    .thread_end = thread_end,
    .tick = start_timer,
    .control = control,
    .unloading = unloading,
};

#include "core/timer.h"

#include "core/clock.h"
#include "core/descriptors.h"
#include "core/slow.h"
#include "core/source.h"
#include "core/workers.h"

#include <fenv.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

static const uint64_t SECOND = 1000000000;

static struct timer {
    struct rs_task *_Atomic tasks;
    _Atomic uint32_t changes; /* a futex */
    atomic_bool running;
    pthread_t thread;
} timers[2]; /* by shares_descriptors */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* no task takes it */
static bool stopped, may_open;

static void wake(struct timer *timer)
{
    timer->changes++;
    syscall(SYS_futex, &timer->changes, FUTEX_WAKE_PRIVATE, 1);
}

/* Returns when the next is due. */
static uint64_t run_due_tasks(const struct timer *timer)
{
    uint64_t next = UINT64_MAX;
    for (struct rs_task *task = timer->tasks; task; task = task->next) {
        if (atomic_exchange(&task->is_hastened, false) || task->due <= rs_nanoseconds()) {
            uint64_t pause = task->run();
            task->due = pause ? rs_nanoseconds() + pause : UINT64_MAX;
        }
        next = task->due < next ? task->due : next;
    }
    return next;
}

static void *run_timer(void *context)
{
    struct timer *timer = context;
    fesetenv(FE_DFL_ENV);
    pthread_setname_np(pthread_self(), "rankscope");
    if (timer == &timers[false])
        may_open = rs_descriptors_detach(0);
    for (uint32_t seen = timer->changes; timer->running; seen = timer->changes) {
        uint64_t due = run_due_tasks(timer);
        struct timespec until = {.tv_sec = (time_t)(due / SECOND), .tv_nsec = (long)(due % SECOND)};
        syscall(SYS_futex, &timer->changes, FUTEX_WAIT_BITSET_PRIVATE, seen, &until, NULL,
                FUTEX_BITSET_MATCH_ANY);
    }
    return NULL;
}

static void start_needed(void)
{
    for (struct timer *timer = timers; timer < timers + RS_COUNT_OF(timers); timer++)
        if (!stopped && timer->tasks && !atomic_exchange(&timer->running, true))
            timer->running = rs_start_own_thread(&timer->thread, run_timer, timer) == 0;
}

static void end_all(void)
{
    RS_SLOW_PATH(&lock);
    for (struct timer *timer = timers; timer < timers + RS_COUNT_OF(timers); timer++)
        if (atomic_exchange(&timer->running, false)) {
            wake(timer);
            pthread_join(timer->thread, NULL);
        }
}

static void resume(struct rs_thread *thread)
{
    (void)thread;
    RS_SLOW_PATH(&lock);
    start_needed();
}

bool rs_timer_add(struct rs_task *task)
{
    static struct rs_source source = {
        .name = "timer", .thread_begin = resume, .last_thread_end = end_all};
    rs_source_add(&source);
    RS_SLOW_PATH(&lock);
    struct timer *timer = &timers[task->shares_descriptors];
    task->next = timer->tasks;
    timer->tasks = task;
    wake(timer);
    start_needed();
    return timer->running;
}

void rs_timer_hasten(struct rs_task *task)
{
    task->is_hastened = true;
    wake(&timers[task->shares_descriptors]);
}

bool rs_timer_may_open(void)
{
    return may_open;
}

void rs_timer_stop(void)
{
    {
        RS_SLOW_PATH(&lock);
        stopped = true;
    }
    end_all();
}

void rs_timer_forget(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    timers[false] = timers[true] = (struct timer){0};
}

#include "sources/stacks/timers.h"

#include "base/proc.h"
#include "core/arena.h"
#include "core/clock.h"
#include "core/slow.h"
#include "sources/stacks/pace.h"
#include "sources/stacks/peek.h"
#include "sources/stacks/sample.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    SETXID_SIGNAL = 33,
    SLOTS = 40,
    COPY_BYTES = 16 << 10,
    LEAST_PROGRAMS_STACK = 16 << 10,
    AUXILIARY_FRAME_SIZE = 51, /* AT_MINSIGSTKSZ */
};
static const uint64_t SECOND = 1000000000;

/* Never freed, and used again for the next thread with its number. */
struct rs_cpu_timer {
    struct rs_sampled *sampled;
    _Atomic int id; /* the kernel's, or -1 */
    pid_t tid;
    void *stack;
    pid_t prepared;        /* the thread that has the stack, and waits for a timer; or 0 */
    atomic_bool is_fitted; /* the thread has an alternate stack with room for our handler */
    /* While it runs, these are its thread's. */
    uint64_t draws, period, mean;
    unsigned until_draw;
};

/* The kernel's, not glibc's, which refuses this signal. */
struct action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

/* All threads share them, so memory follows the busy CPUs. Low ones are taken first. */
enum slot_state { FREE, FILLING, FULL };
static _Atomic enum slot_state states[SLOTS];
static struct slot {
    struct rs_sample sample;
    uint8_t stack[COPY_BYTES];
    struct rs_python_stack python;
} * slots;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static RS_THREAD_LOCAL struct rs_cpu_timer *own;
static struct action glibcs;
static size_t least_stack, stack_bytes;
static pid_t process;
static atomic_bool ended, lacks_room, gave_way;

static int set_stack(const stack_t *stack, stack_t *before)
{
    return (int)syscall(SYS_sigaltstack, stack, before);
}

static void set_timer(const struct rs_cpu_timer *timer, uint64_t first, uint64_t period)
{
    const struct itimerspec times = {
        .it_value = {(time_t)(first / SECOND), (long)(first % SECOND)},
        .it_interval = {(time_t)(period / SECOND), (long)(period % SECOND)}};
    syscall(SYS_timer_settime, timer->id, 0, &times, NULL);
}

/* A random start gives every moment the same chance, also in a thread that ends within a period. */
static void draw_period(struct rs_cpu_timer *timer, uint64_t delay)
{
    timer->mean = rs_period;
    timer->period = rs_pace_draw(&timer->draws);
    timer->until_draw = RS_SAMPLES_PER_DRAW;
    set_timer(timer, delay + 1 + rs_pace_random(&timer->draws, timer->period), timer->period);
}

/* Ours may come while a handler of the program's is running there. */
static bool has_room(const stack_t *stack)
{
    bool is_enough = stack->ss_flags & SS_DISABLE || stack->ss_size >= least_stack;
    if (!is_enough)
        lacks_room = true;
    return is_enough;
}

static void copy_sample(const struct rs_cpu_timer *timer, uint64_t weight,
                        const ucontext_t *context)
{
    for (size_t number = 0; number < SLOTS; number++) {
        enum slot_state expected = FREE;
        if (states[number] != FREE ||
            !atomic_compare_exchange_strong(&states[number], &expected, FILLING))
            continue;
        const struct rs_thread_row *row = timer->sampled->thread->row;
        struct slot *slot = &slots[number];
        struct rs_sample *sample = &slot->sample;
        sample->sampled = timer->sampled;
        sample->time = rs_nanoseconds();
        sample->weight = weight;
        sample->region = row->region;
        sample->call = row->in_flight;
        rs_registers_of_context(&sample->registers, context);
        uintptr_t top = sample->registers.values[RS_SP];
        sample->copy =
            (struct rs_stack_copy){top, slot->stack, rs_peek_some(slot->stack, top, COPY_BYTES)};
        rs_python_stack_copy(&timer->sampled->python, &slot->python);
        sample->python = &slot->python;
        states[number] = FULL;
        return;
    }
}

static void handle(int number, siginfo_t *info, void *untyped)
{
    if (info->si_code != SI_TIMER) {
        glibcs.handler(number, info, untyped);
        return;
    }
    struct rs_cpu_timer *timer = info->si_value.sival_ptr;
    ucontext_t *context = untyped;
    int error = errno;
    copy_sample(timer, timer->period * (1 + (uint64_t)info->si_overrun), context);
    uint64_t mean = rs_period;
    if (!--timer->until_draw || mean > 2 * timer->mean || timer->mean > 2 * mean)
        draw_period(timer, 0);
    if (!own && timer->id >= 0) { /* see rs_timer_start_other */
        own = timer;
        if (!has_room(&context->uc_stack))
            set_timer(timer, 0, 0);
    }
    if (timer->id >= 0 && context->uc_stack.ss_flags & SS_DISABLE) /* the return installs it */
        context->uc_stack = (stack_t){.ss_sp = timer->stack, .ss_size = stack_bytes};
    errno = error;
}

static void delete_timer(struct rs_cpu_timer *timer)
{
    int id = atomic_exchange(&timer->id, -1);
    if (id >= 0)
        syscall(SYS_timer_delete, id);
}

/* Takes no lock, since a handler of the program's may be the caller. */
static void delete_timers(void)
{
    ended = true;
    for (const struct rs_thread *thread = rs_threads(); thread; thread = thread->next)
        if (rs_sampled_find(thread) && rs_sampled_find(thread)->timer)
            delete_timer(rs_sampled_find(thread)->timer);
}

static bool is_running(__itimer_which_t which)
{
    struct itimerval times;
    return getitimer(which, &times) == 0 && timerisset(&times.it_value);
}

/* The program's CPU timers expire at the same ticks as ours. Since our handler blocks their signal,
 * the kernel would hand that to another thread, and interrupt its system call. */
static void give_way_to_itimers(void)
{
    if (!gave_way && (is_running(ITIMER_PROF) || is_running(ITIMER_VIRTUAL))) {
        gave_way = true;
        delete_timers();
    }
}

static bool is_unlimited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

/* The program's handlers that ask for an alternate stack, and have none, run on ours. So it is as
 * large as a thread's usual stack, unless addresses that are never used count against a limit. */
static size_t choose_stack_bytes(void)
{
    char overcommit[4] = "";
    rs_proc_read("/proc/sys/vm/overcommit_memory", overcommit, sizeof overcommit);
    bool is_free = is_unlimited(RLIMIT_AS) && is_unlimited(RLIMIT_DATA) && *overcommit != '2';
    return is_free ? 8 << 20 : 256 << 10;
}

/* With the lock. */
static void measure_stacks(void)
{
    if (process)
        return;
    least_stack = 4 * getauxval(AUXILIARY_FRAME_SIZE);
    least_stack = least_stack > LEAST_PROGRAMS_STACK ? least_stack : LEAST_PROGRAMS_STACK;
    stack_bytes = choose_stack_bytes();
    process = getpid();
}

bool rs_timers_begin(void)
{
    RS_SLOW_PATH(&lock);
    slots = rs_arena_allocate(SLOTS * sizeof *slots);
    if (!slots || syscall(SYS_rt_sigaction, SETXID_SIGNAL, NULL, &glibcs, sizeof glibcs.mask) ||
        !(glibcs.flags & SA_SIGINFO))
        return false;
    measure_stacks();
    give_way_to_itimers();
    const struct action ours = {handle, glibcs.flags | SA_ONSTACK, glibcs.restorer, UINT64_MAX};
    return syscall(SYS_rt_sigaction, SETXID_SIGNAL, &ours, NULL, sizeof ours.mask) == 0;
}

static void *map_stack(void)
{
    size_t guard = (size_t)sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, guard + stack_bytes, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    /* Only the pages in use take memory, also after mlockall. */
    munlock(memory, guard + stack_bytes);
    madvise(memory, guard + stack_bytes, MADV_NOHUGEPAGE);
    if (mprotect(memory + guard, stack_bytes, PROT_READ | PROT_WRITE) == 0)
        return memory + guard;
    munmap(memory, guard + stack_bytes);
    return NULL;
}

/* With the lock: the thread's, with a stack; or NULL. */
static struct rs_cpu_timer *timer_of(struct rs_sampled *sampled)
{
    if (!sampled->timer && (sampled->timer = rs_arena_allocate(sizeof *sampled->timer)))
        *sampled->timer = (struct rs_cpu_timer){sampled, .id = -1, .draws = rs_mix(rs_ticks())};
    struct rs_cpu_timer *timer = sampled->timer;
    return !ended && timer && (timer->stack || (timer->stack = map_stack())) ? timer : NULL;
}

/* With the lock: a timer for the thread that is yet to be set, or NULL. */
static struct rs_cpu_timer *make_timer(struct rs_sampled *sampled, pid_t tid)
{
    struct rs_cpu_timer *timer = timer_of(sampled);
    if (!timer || timer->tid == tid)
        return NULL;
    delete_timer(timer);
    timer->tid = tid;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SETXID_SIGNAL,
                             .sigev_value.sival_ptr = timer,
                             ._sigev_un._tid = tid};
    int id;
    if (syscall(SYS_timer_create, rs_cpu_clock(tid, RS_CLOCK_USER), &event, &id) != 0)
        return NULL;
    timer->id = id;
    if (ended) /* meanwhile */
        delete_timer(timer);
    return timer;
}

/* On the timer's thread, while the timer is not set. */
static void set_if_harmless(struct rs_cpu_timer *timer, uint64_t delay)
{
    stack_t stack;
    if ((timer->id < 0 && !timer->prepared) || set_stack(NULL, &stack) != 0 || !has_room(&stack))
        return;
    const stack_t ours = {.ss_sp = timer->stack, .ss_size = stack_bytes};
    timer->is_fitted = !(stack.ss_flags & SS_DISABLE) || set_stack(&ours, NULL) == 0;
    if (timer->is_fitted && timer->id >= 0)
        draw_period(timer, delay);
}

void rs_timer_prepare_own(struct rs_sampled *sampled)
{
    if (own)
        return;
    RS_SLOW_PATH(&lock);
    measure_stacks();
    own = timer_of(sampled);
    if (!own)
        return;
    own->prepared = gettid();
    own->is_fitted = false;
    set_if_harmless(own, 0);
}

void rs_timer_unprepare_own(struct rs_sampled *sampled)
{
    if (own)
        rs_timer_end_own(sampled);
}

void rs_timer_start_prepared(struct rs_sampled *sampled)
{
    RS_SLOW_PATH(&lock);
    pid_t tid = sampled->timer ? sampled->timer->prepared : 0;
    struct rs_cpu_timer *timer = tid ? make_timer(sampled, tid) : NULL;
    if (timer && timer->is_fitted)
        draw_period(timer, SECOND / 100);
    if (timer && !timer->is_fitted) /* it may have changed its stack meanwhile */
        set_timer(timer, 0, 0);
}

void rs_timer_start_own(struct rs_sampled *sampled)
{
    if (own)
        return;
    RS_SLOW_PATH(&lock);
    make_timer(sampled, gettid());
    if (!sampled->timer || sampled->timer->id < 0)
        return;
    own = sampled->timer;
    set_timer(own, 0, 0);
    set_if_harmless(own, 0);
}

void rs_timer_start_other(struct rs_sampled *sampled)
{
    RS_SLOW_PATH(&lock);
    struct rs_cpu_timer *timer = make_timer(sampled, sampled->tid);
    if (timer)
        draw_period(timer, 0);
}

void rs_timer_end_own(struct rs_sampled *sampled)
{
    RS_SLOW_PATH(&lock);
    struct rs_cpu_timer *timer = sampled->timer;
    if (!timer)
        return;
    delete_timer(timer);
    timer->tid = gettid();
    timer->prepared = 0;
    own = NULL;
    stack_t stack;
    if (set_stack(NULL, &stack) == 0 && stack.ss_sp == timer->stack &&
        set_stack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) != 0)
        timer->stack = NULL; /* it is in use, so the next thread needs another */
}

/* Weak, so that a program that links us statically may have its own. */
RS_EXPORT __attribute__((weak)) int sigaltstack(const stack_t *stack, stack_t *before)
{
    struct rs_cpu_timer *timer = own;
    /* A child has our stack but not our timer, and may have another with that id. */
    bool changes = timer && stack && getpid() == process;
    int error = errno;
    if (changes) {
        timer->is_fitted = false;
        set_timer(timer, 0, 0);
    }
    errno = error;
    int result = set_stack(stack, before);
    error = errno;
    if (timer && result == 0 && before && before->ss_sp == timer->stack)
        *before = (stack_t){.ss_flags = SS_DISABLE};
    /* Some make coroutines by a signal on a stack that they set and at once take back. */
    if (changes)
        set_if_harmless(timer, SECOND / 50);
    errno = error;
    return result;
}

RS_EXPORT __attribute__((weak)) int setitimer(__itimer_which_t which, const struct itimerval *times,
                                              struct itimerval *before)
{
    int result = (int)syscall(SYS_setitimer, which, times, before), error = errno;
    if (result == 0 && which != ITIMER_REAL && process && getpid() == process)
        give_way_to_itimers();
    errno = error;
    return result;
}

bool rs_timers_hold_samples(void)
{
    for (size_t number = 0; number < SLOTS; number++)
        if (states[number] == FULL)
            return true;
    return false;
}

uint64_t rs_timers_drain(unsigned busy_threads)
{
    give_way_to_itimers(); /* glibc's profil does not pass through setitimer */
    for (size_t number = 0; number < SLOTS; number++) {
        if (states[number] == FULL) {
            struct rs_sample *sample = &slots[number].sample;
            sample->weight = rs_sampled_exact(sample->sampled, sample->weight);
            rs_sample_take(sample);
            states[number] = FREE;
        }
    }
    /* More threads may become busy meanwhile. */
    return rs_period * (busy_threads > 2 ? SLOTS / 2 : SLOTS / 4 * busy_threads) / busy_threads;
}

bool rs_timers_lack_room(void)
{
    return lacks_room;
}

bool rs_timers_gave_way(void)
{
    return gave_way;
}

void rs_timers_end(void)
{
    RS_SLOW_PATH(&lock);
    delete_timers();
}

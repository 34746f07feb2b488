#include "adapters/gptl/thread.h"

#include "adapters/gptl/error.h"
#include "runtime/runtime.h"

#include <pthread.h>
#include <stdlib.h>

/* The program's OpenMP runtime, if it has one. */
int omp_get_thread_num(void) __attribute__((weak, visibility("default")));
int omp_in_parallel(void) __attribute__((weak, visibility("default")));

static struct rs_source gptl = {.name = "gptl"};
static pthread_key_t end_of_thread;
static struct rs_gptl_route nowhere; /* it fits no place */

bool rs_gptl_in_parallel(void)
{
    return omp_in_parallel && omp_in_parallel();
}

static void init_thread(struct rs_gptl_thread *thread)
{
    rs_map_init(&thread->by_hash);
    rs_map_init(&thread->routes);
    rs_map_init(&thread->by_name);
    /* No name or handle matches the root. */
    thread->root.text.length = SIZE_MAX;
    thread->root.checked = thread->prefix;
    thread->root.route = &nowhere;
    thread->top = &thread->root;
}

void rs_gptl_thread_clear(struct rs_gptl_thread *thread)
{
    for (size_t i = 0; i < thread->timers.count; i++) {
        struct rs_gptl_timer *timer = thread->timers.items[i];
        for (size_t route = 0; route < timer->routes.count; route++)
            free(timer->routes.items[route]);
        rs_list_clear(&timer->routes);
        free(timer->figures.usage);
        free(timer);
    }
    rs_list_clear(&thread->timers);
    rs_list_clear(&thread->by_handle);
    rs_map_clear(&thread->by_hash);
    rs_map_clear(&thread->routes);
    rs_map_clear(&thread->by_name);
    memset(thread->constants, 0, sizeof thread->constants);
    thread->top = &thread->root;
    thread->hidden = 0;
    thread->prefix[0] = '\0';
}

static struct rs_gptl_thread *thread_numbered(int number)
{
    struct rs_gptl_thread *thread = rs_list_get(&rs_gptl.threads, number);
    if (thread)
        return thread;
    thread = calloc(1, sizeof *thread);
    if (!thread || !rs_list_set(&rs_gptl.threads, number, thread)) {
        free(thread);
        return NULL;
    }
    init_thread(thread);
    thread->number = number;
    return thread;
}

static bool is_taken(int number)
{
    const struct rs_gptl_thread *thread = rs_list_get(&rs_gptl.threads, number);
    return thread && thread->taken;
}

/* Programs query timers by OpenMP's thread number, so a thread gets that one where it can. */
static int choose_number(const struct rs_gptl_thread *former)
{
    if (rs_gptl_in_parallel() && !is_taken(omp_get_thread_num()))
        return omp_get_thread_num();
    if (former && !former->taken)
        return former->number;
    int number = 0;
    while (is_taken(number))
        number++;
    return number;
}

/* Timers that the ending thread left running are dropped: its successor starts with none. */
static void release(void *ended)
{
    struct rs_gptl_thread *thread = ended;
    rs_gptl_lock();
    for (size_t i = 0; i < thread->timers.count; i++) {
        struct rs_gptl_timer *timer = thread->timers.items[i];
        timer->state = RS_GPTL_OFF;
        timer->recursion = 0;
    }
    thread->top = &thread->root;
    thread->hidden = 0;
    thread->prefix[0] = '\0';
    thread->taken = false;
    rs_gptl_self = NULL;
    rs_gptl_unlock();
}

/* This runs once Rankscope has started, so that a fork takes our lock before Rankscope's own. */
static void set_up_process(void)
{
    rs_source_add(&gptl);
    pthread_key_create(&end_of_thread, release);
    pthread_atfork(rs_gptl_lock, rs_gptl_unlock, rs_gptl_unlock);
}

struct rs_gptl_thread *rs_gptl_thread_attach(void)
{
    struct rs_thread *core = rs_runtime_thread();
    if (rs_gptl_self)
        return rs_gptl_self;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up_process);

    rs_gptl_lock();
    int number = choose_number(core ? core->state[gptl.slot] : NULL);
    bool allowed = number < rs_gptl_options[RS_GPTL_MAX_THREADS];
    struct rs_gptl_thread *thread = allowed ? thread_numbered(number) : NULL;
    if (thread) {
        thread->taken = true;
        pthread_setspecific(end_of_thread, thread);
        if (core)
            core->state[gptl.slot] = thread;
    }
    rs_gptl_unlock();

    if (!allowed)
        rs_gptl_fail(RS_GPTL_TOO_MANY_THREADS, "thread %d is not timed: maxthreads is %d", number,
                     rs_gptl_options[RS_GPTL_MAX_THREADS]);
    else if (!thread)
        rs_gptl_fail_memory();
    return rs_gptl_self = thread;
}

struct rs_gptl_thread *rs_gptl_thread_of_core(struct rs_thread *core)
{
    rs_source_add(&gptl);
    if (!core->state[gptl.slot]) {
        int number = 1;
        while (rs_list_get(&rs_gptl.threads, number))
            number++;
        core->state[gptl.slot] = thread_numbered(number);
    }
    return core->state[gptl.slot];
}

int rs_gptl_thread_count(void)
{
    for (size_t count = rs_gptl.threads.count; count > 1; count--) {
        const struct rs_gptl_thread *last = rs_gptl.threads.items[count - 1];
        if (last && last->timers.count)
            return (int)count;
    }
    return 1;
}

struct rs_gptl_timer *rs_gptl_timer_find(const struct rs_gptl_thread *thread,
                                         const struct rs_gptl_name *name)
{
    return thread && name ? rs_map_get(&thread->by_name, name->id, 0) : NULL;
}

struct rs_gptl_timer *rs_gptl_timer_add(struct rs_gptl_thread *thread, struct rs_gptl_name *name)
{
    struct rs_gptl_timer *timer = rs_gptl_timer_find(thread, name);
    if (timer)
        return timer;
    timer = calloc(1, sizeof *timer);
    if (!timer || !rs_list_append(&thread->timers, timer)) {
        free(timer);
        return NULL;
    }
    timer->text = name->text;
    timer->name = name;
    timer->route = &nowhere;
    timer->handle = name->id;
    timer->index = thread->timers.count - 1;
    timer->ticks.min = UINT64_MAX;
    return rs_map_put(&thread->by_name, name->id, 0, timer) ? timer : NULL;
}

struct rs_gptl_route *rs_gptl_route_add(struct rs_gptl_timer *timer,
                                        const struct rs_gptl_name *parent)
{
    struct rs_gptl_route *route = calloc(1, sizeof *route);
    if (!route || !rs_list_append(&timer->routes, route)) {
        free(route);
        return NULL;
    }
    route->parent = parent;
    return route;
}

struct rs_gptl_figures *rs_gptl_timer_settle(struct rs_gptl_timer *timer)
{
    if (timer->own) {
        struct rs_gptl_ticks now = timer->ticks;
        rs_gptl_figures_fold(&timer->figures, &now, &timer->settled);
        timer->settled = now;
        timer->figures.running = timer->state == RS_GPTL_ON || timer->state == RS_GPTL_OVERTAKEN;
    }
    return &timer->figures;
}

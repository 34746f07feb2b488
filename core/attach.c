#include "core/attach.h"

#include "core/arena.h"
#include "core/call.h"
#include "core/record.h"
#include "core/slow.h"

#include <stdatomic.h>
#include <unistd.h>

RS_THREAD_LOCAL struct rs_thread *rs_self;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t ending_key, living_key;
static bool has_ending_key, has_living_key;
static atomic_uint living; /* the main thread and the attached ones */
static struct rs_thread *all, *idle;
static uint16_t worker_count;

static void count_end(void *unused)
{
    (void)unused;
    if (--living == 0)
        RS_NOTIFY(last_thread_end, ());
}

/* The main thread may end by pthread_exit without ever having attached. */
__attribute__((constructor)) static void count_life(void)
{
    has_living_key = has_living_key || pthread_key_create(&living_key, count_end) == 0;
    if (has_living_key && !pthread_getspecific(living_key) &&
        pthread_setspecific(living_key, &living) == 0)
        living++;
}

void rs_thread_release(struct rs_thread *thread)
{
    RS_SLOW_PATH(&lock);
    thread->row->alive = false;
    thread->tid = 0;
    thread->next_idle = idle;
    idle = thread;
}

static void end_thread(void *value)
{
    struct rs_thread *thread = value;
    if (rs_self != thread) /* in a forked child */
        return;
    uint64_t now = rs_ticks();
    while (thread->region->parent)
        rs_region_leave(thread, now);
    RS_SLOW_PATH(NULL);
    RS_NOTIFY(thread_end, (thread));
    thread->row->in_flight = thread->row->enclosing = (struct rs_in_flight){0};
    rs_self = NULL;
    rs_thread_release(thread);
}

static struct rs_thread *new_thread(uint16_t number)
{
    const struct rs_thread_row initial = {.block = {.kind = RS_BLOCK_THREAD, .thread = number}};
    if (__atomic_load_n(&rs_record->flags, __ATOMIC_RELAXED) & RS_RECORD_DROPPED)
        return NULL;
    struct rs_thread *thread = rs_arena_allocate(sizeof *thread);
    struct rs_region *root = thread ? rs_region_new_root() : NULL;
    struct rs_thread_row *row =
        root ? rs_record_append(&initial, sizeof initial, sizeof initial, RS_ROOM_SPARE) : NULL;
    if (!row) {
        rs_record_flag(RS_RECORD_DROPPED);
        return NULL;
    }
    *thread = (struct rs_thread){
        .row = row, .region = root, .number = number, .draws = rs_ticks(), .next = all};
    rs_map_init(&thread->sites);
    rs_map_init(&thread->regions);
    rs_map_init(&thread->pairs);
    rs_map_init(&thread->functions);
    __atomic_store_n(&all, thread, __ATOMIC_RELEASE);
    return thread;
}

static struct rs_thread *take_worker(void)
{
    if (!has_ending_key && pthread_key_create(&ending_key, end_thread) != 0)
        return NULL;
    has_ending_key = true;
    struct rs_thread *thread = idle;
    if (thread)
        idle = thread->next_idle;
    else if (worker_count < UINT16_MAX && (thread = new_thread(worker_count + 1)))
        worker_count++;
    return thread;
}

struct rs_thread *rs_thread_reserve(pid_t tid)
{
    RS_SLOW_PATH(&lock);
    for (struct rs_thread *thread = all; thread && tid; thread = thread->next)
        if (thread->tid == tid)
            return thread;
    struct rs_thread *thread = tid == getpid() ? new_thread(0) : take_worker();
    if (thread) {
        thread->tid = tid;
        thread->row->alive = true;
        thread->row->lives++;
    }
    return thread;
}

struct rs_thread *rs_thread_claim(struct rs_thread *thread)
{
    {
        RS_SLOW_PATH(&lock);
        thread->tid = gettid();
    }
    RS_SLOW_PATH(NULL);
    count_life();
    if (thread->number)
        pthread_setspecific(ending_key, thread);
    thread->row->call_end = rs_ticks();
    thread->outside_mark = thread->row->call_end - thread->row->call_ticks;
    rs_self = thread;
    RS_NOTIFY(thread_begin, (thread));
    return thread;
}

struct rs_thread *rs_thread_attach(void)
{
    if (rs_self || !rs_record)
        return rs_self;
    struct rs_thread *thread = rs_thread_reserve(gettid());
    return thread ? rs_thread_claim(thread) : NULL;
}

struct rs_thread *rs_threads(void)
{
    return __atomic_load_n(&all, __ATOMIC_ACQUIRE);
}

void rs_threads_end_all_but(struct rs_thread *survivor)
{
    uint64_t now = rs_ticks();
    for (struct rs_thread *thread = all; thread; thread = thread->next) {
        if (thread == survivor)
            continue;
        while (thread->region->parent)
            rs_region_leave(thread, now);
        thread->row->alive = false;
        thread->tid = 0;
    }
    survivor->tid = gettid();
    living = has_living_key && pthread_getspecific(living_key);
}

#include "core/placement/workers.h"

#include "core/placement/placement.h"
#include "core/thread.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

typedef int create_function(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

/* A sanitizer's pthread_create. It must see every thread, even when we are linked over it. */
extern create_function __interceptor_pthread_create __attribute__((weak));
extern void __tsan_init(void) __attribute__((weak));
extern void __msan_init(void) __attribute__((weak));

struct birth {
    void *(*routine)(void *);
    void *argument;
    struct rs_thread *thread; /* NULL if it is not the program's */
};

static void (*_Atomic on_foreign)(void);
static RS_THREAD_LOCAL unsigned foreign_depth;
static create_function create_thread;

void rs_workers_follow(void (*foreign)(void))
{
    on_foreign = foreign;
}

void rs_placement_enter_mpi_init(void)
{
    foreign_depth++;
}

void rs_placement_leave_mpi_init(void)
{
    foreign_depth--;
}

static void *begin(void *allocated)
{
    struct birth birth = *(struct birth *)allocated;
    void (*foreign)(void) = on_foreign;
    if (birth.thread && rs_self) /* a signal handler was quicker */
        rs_thread_release(birth.thread);
    else if (birth.thread)
        rs_thread_claim(birth.thread);
    else if (foreign)
        foreign();
    free(allocated);
    errno = 0;
    return birth.routine(birth.argument);
}

/* Threads made within MPI calls are MPI's, and so are those that its threads make. */
static bool makes_workers(void)
{
    if (foreign_depth)
        return false;
    if (rs_self)
        return !rs_self->row->in_call;
    pid_t tid = gettid();
    for (const struct rs_thread *thread = rs_threads(); thread; thread = thread->next)
        if (__atomic_load_n(&thread->tid, __ATOMIC_RELAXED) == tid)
            return true;
    return false;
}

/* PAPI keeps large buffers on the stack. */
static bool has_stack_to_spare(const pthread_attr_t *attributes)
{
    enum { LEAST_STACK = 64 << 10 };
    size_t size;
    return !attributes || pthread_attr_getstacksize(attributes, &size) != 0 || size >= LEAST_STACK;
}

/* Behind these sanitizers, our code would run on a thread that they have not yet set up. */
static bool find_next(create_function **next)
{
    static create_function *_Atomic found;
    static atomic_bool may_run_first;
    if (!found) {
        bool in_front = dlsym(RTLD_DEFAULT, "pthread_create") == (void *)create_thread;
        may_run_first = in_front || !(__tsan_init || __msan_init);
        found = in_front && __interceptor_pthread_create
                    ? __interceptor_pthread_create
                    : (create_function *)dlsym(RTLD_NEXT, "pthread_create");
    }
    *next = found;
    return may_run_first;
}

static int create_thread(pthread_t *handle, const pthread_attr_t *attributes,
                         void *(*routine)(void *), void *argument)
{
    int saved_errno = errno;
    create_function *next;
    bool follows = find_next(&next) && on_foreign && has_stack_to_spare(attributes);
    struct birth *birth = follows ? malloc(sizeof *birth) : NULL;
    /* Reserving here, and not on the new thread, numbers threads in the order of their creation. */
    struct rs_thread *thread = birth && makes_workers() ? rs_thread_reserve(0) : NULL;
    errno = saved_errno;
    if (!birth)
        return next(handle, attributes, routine, argument);

    *birth = (struct birth){routine, argument, thread};
    int result = next(handle, attributes, begin, birth);
    if (result != 0 && thread)
        rs_thread_release(thread);
    if (result != 0)
        free(birth);
    return result;
}

RS_EXPORT __attribute__((alias("create_thread"))) create_function pthread_create;

int rs_placement_start_own_thread(void *(*routine)(void *))
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    foreign_depth++;
    pthread_t handle;
    int result = pthread_create(&handle, NULL, routine, NULL);
    foreign_depth--;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (result == 0)
        pthread_detach(handle);
    return result;
}

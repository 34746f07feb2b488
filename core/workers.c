#include "core/workers.h"

#include "core/arena.h"
#include "core/attach.h"
#include "core/slow.h"
#include "core/symbol.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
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

static atomic_bool following;
static RS_THREAD_LOCAL unsigned foreign_depth;
static create_function create_thread;

void rs_workers_adopt(void)
{
    rs_thread_reserve(getpid());
    DIR *tasks = opendir("/proc/self/task"); /* in order of creation */
    if (!tasks)
        return;
    for (const struct dirent *task; (task = readdir(tasks));)
        if (task->d_name[0] != '.')
            rs_thread_reserve((pid_t)strtol(task->d_name, NULL, 10));
    closedir(tasks);
}

void rs_workers_follow(bool on)
{
    following = on;
}

void rs_foreign_threads_begin(void)
{
    foreign_depth++;
}

void rs_foreign_threads_end(void)
{
    foreign_depth--;
}

static void *begin(void *allocated)
{
    struct birth birth = *(struct birth *)allocated;
    if (birth.thread && rs_self) /* a signal handler was quicker */
        rs_thread_release(birth.thread);
    else if (birth.thread)
        rs_thread_claim(birth.thread);
    else
        RS_NOTIFY(foreign_thread_begin, ());
    rs_arena_release(allocated, sizeof birth);
    errno = 0;
    return birth.routine(birth.argument);
}

/* Threads made within MPI calls are MPI's, and so are those that its threads make. */
static bool makes_workers(void)
{
    if (foreign_depth || rs_slow_depth)
        return false;
    if (rs_self)
        return !rs_self->row->in_flight.communicating;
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
                    : (create_function *)rs_next_symbol("pthread_create");
    }
    *next = found;
    return may_run_first;
}

static int create_thread(pthread_t *handle, const pthread_attr_t *attributes,
                         void *(*routine)(void *), void *argument)
{
    int saved_errno = errno;
    create_function *next;
    bool follows = find_next(&next) && following && has_stack_to_spare(attributes);
    struct birth *birth = follows ? rs_arena_allocate(sizeof *birth) : NULL;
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
        rs_arena_release(birth, sizeof *birth);
    return result;
}

RS_EXPORT __attribute__((alias("create_thread"))) create_function pthread_create;

static int add_tls_size(struct dl_phdr_info *module, size_t size, void *total)
{
    (void)size;
    for (int index = 0; index < module->dlpi_phnum; index++)
        if (module->dlpi_phdr[index].p_type == PT_TLS)
            *(size_t *)total += module->dlpi_phdr[index].p_memsz + module->dlpi_phdr[index].p_align;
    return 0;
}

static void *begin_own(void *allocated)
{
    struct birth birth = *(struct birth *)allocated;
    rs_slow_depth++;
    rs_arena_release(allocated, sizeof birth);
    return birth.routine(birth.argument);
}

int rs_start_own_thread(pthread_t *handle, void *(*routine)(void *), void *argument)
{
    RS_SLOW_PATH(NULL);
    struct birth *birth = rs_arena_allocate(sizeof *birth);
    if (!birth)
        return ENOMEM;
    *birth = (struct birth){routine, argument, NULL};
    /* glibc cuts thread-local storage out of the stack. PAPI keeps large buffers in the rest. */
    size_t stack_size = 512 << 10;
    dl_iterate_phdr(add_tls_size, &stack_size);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int result = pthread_create(handle, &attributes, begin_own, birth);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return result;
}

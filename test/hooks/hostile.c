/* An instrumented allocator with a lock, a storm of signals, threads, a coroutine and a recursion
 * deeper than the hooks follow, around calls that must still be counted exactly. */
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

void *__libc_malloc(size_t size);

static pthread_mutex_t heap_lock = PTHREAD_MUTEX_INITIALIZER;
static volatile sig_atomic_t signals;
static volatile long sink;
static sigjmp_buf escape;
static ucontext_t caller, coroutine;

static void *take_from_heap(size_t size)
{
    return __libc_malloc(size);
}

void *malloc(size_t size)
{
    pthread_mutex_lock(&heap_lock);
    void *memory = take_from_heap(size);
    pthread_mutex_unlock(&heap_lock);
    return memory;
}

static void note_signal(void)
{
    signals++;
}

static void on_alarm(int number)
{
    (void)number;
    note_signal();
}

static void on_trouble(int number)
{
    siglongjmp(escape, number);
}

static void leaf(void)
{
    sink++;
}

static void step(void)
{
    leaf();
    free(malloc(10));
}

static void troubled(void)
{
    raise(SIGUSR1);
}

static void *worker(void *unused)
{
    for (int i = 0; i < 100; i++)
        step();
    pthread_exit(unused);
}

static void on_own_stack(void)
{
    leaf();
}

static void switches(void)
{
    static char stack[1 << 16];
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, on_own_stack, 0);
    swapcontext(&caller, &coroutine);
}

static void deep(int depth)
{
    if (depth > 1)
        deep(depth - 1);
}

int main(void)
{
    enum { STEPS = 90000 };
    static char alternate[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_trouble, .sa_flags = SA_ONSTACK}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    errno = EDOM;
    for (int i = 0; i < STEPS; i++)
        step();
    int kept_errno = errno == EDOM;
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);

    if (!sigsetjmp(escape, 1))
        troubled();
    for (int i = 0; i < 3; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, worker, NULL);
        pthread_join(thread, NULL);
    }
    switches();
    deep(70000);
    leaf();
    return !(signals > 0 && kept_errno);
}

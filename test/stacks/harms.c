/* harms FIRST_PLUGIN SECOND_PLUGIN CASE...: does what samplers are known to break, and checks that
 * nothing changes. Each case runs in a region of its name, and prints that name if it passes. */
#include "rankscope.h"
#include "test/check.h"
#include "test/stacks/work.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <link.h>
#include <linux/perf_event.h>
#include <mpi.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static const double SECONDS = 0.2;
static const struct timespec MOMENT = {.tv_nsec = 10000};
enum { PAGE = 64 << 10, CANARY = 0xa5 };

static char **plugins;

static PLANTED void busy(void)
{
    work(100000);
}

static void stay_busy(void)
{
    FOR_SECONDS(SECONDS)
    busy();
}

static void on_thread(void *(*routine)(void *), size_t stack_size)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    CHECK(!stack_size || pthread_attr_setstacksize(&attributes, stack_size) == 0);
    CHECK(pthread_create(&thread, &attributes, routine, NULL) == 0);
    pthread_join(thread, NULL);
}

static void sleeps(void)
{
    int events = epoll_create1(0);
    sigset_t unused;
    sigemptyset(&unused);
    sigaddset(&unused, SIGUSR2);
    sem_t never;
    sem_init(&never, 0, 0);
    for (int round = 0; round < 5000; round++) {
        work(20000);
        struct timespec soon;
        clock_gettime(CLOCK_REALTIME, &soon);
        soon.tv_nsec += soon.tv_nsec < 999990000 ? MOMENT.tv_nsec : 0;
        if (round % 5 == 0)
            CHECK(nanosleep(&MOMENT, NULL) == 0);
        else if (round % 5 == 1)
            CHECK(select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = 10}) == 0);
        else if (round % 5 == 2)
            CHECK(sigtimedwait(&unused, NULL, &MOMENT) < 0 && errno == EAGAIN);
        else if (round % 5 == 3)
            CHECK(sem_timedwait(&never, &soon) < 0 && errno == ETIMEDOUT);
        else
            CHECK(epoll_wait(events, &(struct epoll_event){0}, 1, round % 100 == 4) == 0);
    }
    close(events);
}

static void blocked_signals(void)
{
    sigset_t all, none, before, pending;
    memset(&all, 0xff, sizeof all);
    sigemptyset(&none);
    CHECK(pthread_sigmask(SIG_SETMASK, &all, &before) == 0);
    int signals = signalfd(-1, &all, SFD_NONBLOCK);
    FOR_SECONDS(SECONDS)
    {
        busy();
        CHECK(sigpending(&pending) == 0 && memcmp(&pending, &none, sizeof(uint64_t)) == 0);
        CHECK(read(signals, &(struct signalfd_siginfo){0}, sizeof(struct signalfd_siginfo)) < 0);
        CHECK(sigtimedwait(&all, NULL, &(struct timespec){0}) < 0 && errno == EAGAIN);
        CHECK(ppoll(NULL, 0, &MOMENT, &none) == 0);
        int number;
        CHECK(raise(SIGURG) == 0 && sigwait(&all, &number) == 0 && number == SIGURG);
    }
    close(signals);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static atomic_int received[NSIG];

static void count_signal(int number)
{
    received[number]++;
    work(10000);
}

static void own_signals(void)
{
    const int numbers[] = {SIGURG, SIGPROF, SIGALRM, SIGVTALRM, SIGIO, SIGRTMIN, SIGRTMAX};
    const int count = sizeof numbers / sizeof *numbers;
    for (int index = 0; index < count; index++)
        CHECK(signal(numbers[index], count_signal) == SIG_DFL);
    int rounds = 0;
    FOR_SECONDS(SECONDS)
    {
        for (int index = 0; index < count; index++)
            raise(numbers[index]);
        rounds++;
    }
    for (int index = 0; index < count; index++)
        CHECK_EQUAL(received[numbers[index]], rounds);
}

static void *sleep_undisturbed(void *waking)
{
    int events = epoll_create1(0);
    epoll_ctl(events, EPOLL_CTL_ADD, *(int *)waking, &(struct epoll_event){.events = EPOLLIN});
    CHECK_EQUAL(epoll_wait(events, &(struct epoll_event){0}, 1, -1), 1);
    return NULL;
}

/* Its signals go to the thread that uses the CPU, and wake no other. */
static void own_cpu_timer(void)
{
    int ends[2];
    pthread_t sleeper;
    CHECK(pipe(ends) == 0 && pthread_create(&sleeper, NULL, sleep_undisturbed, ends) == 0);
    stay_busy();
    signal(SIGPROF, count_signal);
    const struct timeval period = {.tv_usec = 10000};
    CHECK(setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL) == 0);
    while (received[SIGPROF] < 10)
        busy();
    CHECK(setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL) == 0);
    CHECK(setitimer(-1, &(struct itimerval){0}, NULL) < 0 && errno == EINVAL);
    close(ends[1]);
    pthread_join(sleeper, NULL);
}

static void use_much_stack(int number)
{
    volatile char large[2 << 20];
    for (size_t end = sizeof large; end; end -= 1024)
        large[end - 1] = (char)number;
}

/* Without an alternate stack of the program's, such a handler expects the thread's own. */
static void large_handler(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = use_much_stack, .sa_flags = SA_ONSTACK},
              NULL);
    stay_busy();
    raise(SIGUSR1);
}

static void reset_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    stay_busy();
}

static char *volatile handlers_frame;

static PLANTED void work_in_handler(int number)
{
    (void)number;
    handlers_frame = __builtin_frame_address(0);
    busy();
    STAY();
}

static void handle_on(char *memory, size_t size)
{
    stack_t seen;
    CHECK(sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = size}, &seen) == 0);
    CHECK(seen.ss_flags == SS_DISABLE);
    FOR_SECONDS(SECONDS / 2)
    {
        raise(SIGUSR1);
        CHECK(handlers_frame > memory && handlers_frame < memory + size);
    }
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &seen) == 0);
    CHECK(seen.ss_sp == memory && seen.ss_size == size && seen.ss_flags == 0);
}

static void *use_alternate_stacks(void *unused)
{
    rankscope_start("alternate_stacks");
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = work_in_handler, .sa_flags = SA_ONSTACK},
              NULL);
    char *memory =
        mmap(NULL, 2 * (size_t)PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    mprotect(memory, PAGE, PROT_NONE);
    handle_on(memory + PAGE, PAGE);
    /* Now one with room for the handler, and for no second signal. */
    size_t needed = (size_t)(memory + 2 * (size_t)PAGE - handlers_frame) + 1024;
    size_t least = (size_t)sysconf(_SC_MINSIGSTKSZ);
    handle_on(memory + PAGE, needed > least ? needed : least);
    munmap(memory, 2 * (size_t)PAGE);
    stay_busy();
    raise(SIGUSR1);
    stack_t seen;
    CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE && !seen.ss_sp);
    return unused;
}

static void alternate_stacks(void)
{
    on_thread(use_alternate_stacks, 0);
}

static void *work_until_cancelled(void *unused)
{
    for (;; pthread_testcancel())
        busy();
    return unused;
}

/* glibc does both of these by signals of its own. */
static void setuid_and_cancel(void)
{
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, work_until_cancelled, NULL);
    for (int round = 0; round < 20; round++) {
        CHECK(setuid(getuid()) == 0);
        work(5000000);
    }
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
    CHECK(result == PTHREAD_CANCELED);
}

static void expect_success(pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK_EQUAL(status, 0);
}

static int count_module(struct dl_phdr_info *module, size_t size, void *count)
{
    (void)module, (void)size;
    return ++*(int *)count, 0;
}

static void children(void)
{
    rankscope_start("child");
    rankscope_stop("child");
    for (int round = 0; round < 40; round++) {
        work(2000000);
        /* The system call runs no fork handler. */
        pid_t child = round % 2 ? fork() : (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
        if (!child) {
            rankscope_start("child");
            rankscope_stop("child");
            CHECK(write(STDOUT_FILENO, "", 0) == 0);
            CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
            dl_iterate_phdr(count_module, &(int){0});
            _exit(0);
        }
        expect_success(child);
        char *const arguments[] = {"true", NULL}, *const environment[] = {NULL};
        if (round % 4 == 0) {
            CHECK(posix_spawn(&child, "/bin/true", NULL, NULL, arguments, environment) == 0);
            expect_success(child);
        } else if (round % 4 == 1) {
            if (!(child = vfork())) { // NOLINT(clang-analyzer-security.insecureAPI.vfork)
                execve("/bin/true", arguments, environment);
                _exit(1);
            }
            expect_success(child);
        }
    }
    CHECK(waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD);
}

static void run_plugin(int number, long steps)
{
    void *plugin = dlopen(plugins[number], RTLD_NOW);
    CHECK(plugin);
    ((void (*)(long))dlsym(plugin, "run"))(steps);
    CHECK(dlclose(plugin) == 0);
}

static void plugins_in_turn(void)
{
    for (int round = 0; round < 20; round++) {
        rankscope_start(round % 2 ? "second_plugin" : "first_plugin");
        run_plugin(round % 2, 5000000);
        rankscope_stop(round % 2 ? "second_plugin" : "first_plugin");
    }
    stay_busy();
}

static void *churn_plugins(void *number)
{
    FOR_SECONDS(SECONDS)
    run_plugin(number != NULL, 30000);
    return NULL;
}

static void plugins_at_once(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, churn_plugins, &thread);
    churn_plugins(NULL);
    pthread_join(thread, NULL);
}

static void exceptions(void)
{
    void *plugin = dlopen(plugins[0], RTLD_NOW);
    int (*throw_and_catch)(void) = (int (*)(void))dlsym(plugin, "throw_and_catch");
    FOR_SECONDS(SECONDS)
    for (int round = 0; round < 20; round++)
        CHECK(throw_and_catch());
    dlclose(plugin);
}

static void *work_on_small_stack(void *unused)
{
    rankscope_start("small_stack");
    stay_busy();
    return unused;
}

static void small_stack(void)
{
    on_thread(work_on_small_stack, (size_t)PTHREAD_STACK_MIN);
}

static PLANTED void fiber(void)
{
    busy();
    STAY();
}

/* A signal's frame needs more than the fiber has. */
static void run_fibers(void)
{
    static unsigned char memory[16 << 10];
    enum { FIBERS = 512 };
    memset(memory, CANARY, sizeof memory);
    ucontext_t caller, context;
    FOR_SECONDS(SECONDS)
    {
        getcontext(&context);
        context.uc_stack = (stack_t){.ss_sp = memory + sizeof memory - FIBERS, .ss_size = FIBERS};
        context.uc_link = &caller;
        makecontext(&context, fiber, 0);
        swapcontext(&caller, &context);
    }
    for (size_t index = 0; index < sizeof memory - FIBERS; index++)
        CHECK_EQUAL(memory[index], CANARY);
}

static sem_t elder_may_start;
static pthread_t elder;

static void *run_elder(void *unused)
{
    sem_wait(&elder_may_start);
    run_fibers();
    return unused;
}

static void fibers(void)
{
    run_fibers();
    sem_post(&elder_may_start);
    pthread_join(elder, NULL);
}

static long status_of(const char *key)
{
    char text[4096] = "";
    FILE *file = fopen("/proc/self/status", "r");
    CHECK(fread(text, 1, sizeof text - 1, file) && fclose(file) == 0 && strstr(text, key));
    return strtol(strstr(text, key) + strlen(key), NULL, 10);
}

static pthread_barrier_t all_alive;

static void *one_of_many(void *unused)
{
    rankscope_start("thousand_threads");
    busy();
    pthread_barrier_wait(&all_alive);
    busy();
    pthread_barrier_wait(&all_alive);
    return unused;
}

static void thousand_threads(void)
{
    static pthread_t threads[1000];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    pthread_barrier_init(&all_alive, NULL, 1001);
    for (int index = 0; index < 1000; index++)
        CHECK(pthread_create(&threads[index], &attributes, one_of_many, NULL) == 0);
    pthread_barrier_wait(&all_alive);
    stay_busy();
    CHECK_EQUAL(status_of("VmPin:") + status_of("VmLck:"), 0);
    pthread_barrier_wait(&all_alive);
    for (int index = 0; index < 1000; index++)
        pthread_join(threads[index], NULL);
}

static PLANTED void jit(void)
{
    /* Counts its argument down to 0. */
#if defined(__x86_64__)
    static const uint8_t loop[] = {0x53, 0x48, 0xff, 0xcf, 0x75, 0xfb, 0x5b, 0xc3};
#else
    static const uint32_t loop[] = {0xf1000400, 0x54ffffe1, 0xd65f03c0};
#endif
    FOR_SECONDS(SECONDS)
    {
        char *code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
        memcpy(code, loop, sizeof loop);
        CHECK(mprotect(code, PAGE, PROT_READ | PROT_EXEC) == 0);
        __builtin___clear_cache(code, code + sizeof loop);
        ((void (*)(long))code)(100000000);
        munmap(code, PAGE);
    }
}

static void *be_busy(void *unused)
{
    pthread_barrier_wait(&all_alive);
    FOR_SECONDS(SECONDS / 10)
    busy();
    pthread_barrier_wait(&all_alive);
    return unused;
}

static void descriptors(void)
{
    int lowest = dup(0);
    close(lowest);
    /* While a thread starts or ends, other sources read /proc on it. */
    pthread_barrier_init(&all_alive, NULL, 2);
    for (int round = 0; round < 10; round++) {
        pthread_t thread;
        pthread_create(&thread, NULL, be_busy, NULL);
        pthread_barrier_wait(&all_alive);
        FOR_SECONDS(SECONDS / 10)
        {
            CHECK_EQUAL(dup(0), lowest);
            close(lowest);
            work(1000);
        }
        pthread_barrier_wait(&all_alive);
        pthread_join(thread, NULL);
    }
    DIR *open_ones = opendir("/proc/self/fd");
    for (const struct dirent *entry; (entry = readdir(open_ones));) {
        char target[256] = "";
        readlinkat(dirfd(open_ones), entry->d_name, target, sizeof target - 1);
        CHECK(!strstr(target, "perf_event"));
    }
    closedir(open_ones);
}

static void thread_state(void)
{
    fesetround(FE_UPWARD);
    FOR_SECONDS(SECONDS)
    {
        errno = EDOM;
        feclearexcept(FE_ALL_EXCEPT);
        for (volatile int step = 0; step < 100000; step++)
            continue;
        STAY();
        CHECK(errno == EDOM && !fetestexcept(FE_ALL_EXCEPT) && fegetround() == FE_UPWARD);
    }
    fesetround(FE_TONEAREST);
}

/* As another profiler would, before MPI starts: uses up the user's locked memory for rings. */
static void take_all_rings(void)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_DUMMY,
                                    .exclude_kernel = true};
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    for (size_t size = 256 * page; size >= page;) {
        int descriptor = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
        if (descriptor < 0)
            return;
        void *ring = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        close(descriptor);
        if (ring == MAP_FAILED || status_of("VmPin:")) {
            munmap(ring, page + size);
            size /= 2;
        }
    }
}

static void locked_memory(void)
{
    FOR_SECONDS(3 * SECONDS)
    {
        busy();
    }
    CHECK_EQUAL(status_of("VmPin:") + status_of("VmLck:"), 0);
}

/* The new program must get no signal that was meant for us. */
static void replaced(void)
{
    stay_busy();
    execle("/bin/sh", "sh", "-c", "i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done; echo replaced",
           NULL, (char *[]){NULL});
}

static void debugged(void)
{
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    printf("%d\n", (int)getpid());
    while (!status_of("TracerPid:"))
        usleep(10000);
    stay_busy();
}

#define CASE(name) \
    { \
#name, name \
    }
static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
    CASE(sleeps),           CASE(blocked_signals),
    CASE(own_signals),      CASE(reset_signals),
    CASE(alternate_stacks), CASE(setuid_and_cancel),
    CASE(children),         CASE(plugins_in_turn),
    CASE(plugins_at_once),  CASE(exceptions),
    CASE(small_stack),      CASE(fibers),
    CASE(thousand_threads), CASE(jit),
    CASE(descriptors),      CASE(thread_state),
    CASE(locked_memory),    CASE(replaced),
    CASE(own_cpu_timer),    CASE(large_handler),
    CASE(debugged),         CASE(stay_busy),
};

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    plugins = argv + 1;
    sem_init(&elder_may_start, 0, 0);
    pthread_create(&elder, NULL, run_elder, NULL);
    if (strcmp(argv[3], "locked_memory") == 0)
        take_all_rings();
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    for (char **name = argv + 3; *name; name++) {
        for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
            if (strcmp(cases[index].name, *name) != 0)
                continue;
            rankscope_start(*name);
            cases[index].run();
            rankscope_stop(*name);
            puts(*name);
        }
    }
    MPI_Finalize();
}

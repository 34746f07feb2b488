/* Uses the process's resources as its own. The first argument names the way. */
#include "test/check.h"

#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

int rankscope_start(const char *name) __attribute__((weak));
int rankscope_stop(const char *name) __attribute__((weak));

/* Closes the descriptors that the digits name. With a '+', files take their numbers. */
static void replace_descriptors(const char *digits)
{
    for (const char *each = digits; *each && *each != '+'; each++) {
        char name[] = {'d', *each, '\0'};
        close(*each - '0');
        if (strchr(digits, '+'))
            CHECK(write(creat(name, 0600), "data\n", 5) == 5);
    }
}

static void *call_often(void *stop)
{
    while (!*(volatile int *)stop)
        MPI_Barrier(MPI_COMM_SELF);
    return NULL;
}

/* Relies on getting the lowest free number, while another thread is in MPI. */
static void redirect(void)
{
    int stop = 0, file = creat("out", 0600);
    pthread_t caller;
    pthread_create(&caller, NULL, call_often, &stop);
    usleep(100000);
    for (int turn = 0; turn < 2000000; turn++) {
        close(1);
        CHECK_EQUAL(dup(file), 1);
    }
    *(volatile int *)&stop = 1;
    pthread_join(caller, NULL);
}

static void print_address_space(void)
{
    long pages = 0;
    usleep(300000);
    FILE *sizes = fopen("/proc/self/statm", "r");
    CHECK(fscanf(sizes, "%ld", &pages) == 1);
    printf("%ld\n", pages * getpagesize() >> 20);
}

static sigjmp_buf loop;
static volatile sig_atomic_t signals;

static void in_new_region(const char *prefix, int number)
{
    char name[16] = {*prefix};
    for (char *digit = name + 1; number; number /= 10)
        *digit++ = (char)('0' + number % 10);
    rankscope_start(name);
    rankscope_stop(name);
}

static void time_a_region(int number)
{
    (void)number;
    in_new_region("handler", ++signals);
}

static void jump_back(int number)
{
    (void)number;
    signals++;
    siglongjmp(loop, 1);
}

static void abort_job(int number)
{
    (void)number;
    MPI_Abort(MPI_COMM_WORLD, 7);
}

/* Keeps Rankscope on its slow paths until `count` signals have come. */
static void be_interrupted(void (*handler)(int), int count)
{
    static volatile int step;
    signal(SIGALRM, handler);
    if (!sigsetjmp(loop, 1))
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 2000}}, NULL);
    while (signals < count && step < 100000)
        in_new_region("step", ++step);
    signal(SIGALRM, SIG_IGN);
}

int main(int argc, char **argv)
{
    const char *way = argv[1], *detail = argc > 2 ? argv[2] : "";
    int level;
    if (strcmp(way, "adopt") == 0)
        prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigset_t alarm_only; /* for this thread alone, not for MPI's */
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm_only, NULL);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    pthread_sigmask(SIG_UNBLOCK, &alarm_only, NULL);

    if (strcmp(way, "replace") == 0) {
        replace_descriptors(detail);
        rankscope_stop("a region that is not open, for a warning");
    } else if (strcmp(way, "redirect") == 0) {
        redirect();
    } else if (strcmp(way, "size") == 0) {
        print_address_space();
    } else if (strcmp(way, "warn") == 0) {
        rankscope_stop(detail);
    } else if (strcmp(way, "regions") == 0) {
        be_interrupted(time_a_region, 300);
    } else if (strcmp(way, "jump") == 0) {
        be_interrupted(jump_back, 100);
    } else if (strcmp(way, "abort") == 0) {
        be_interrupted(abort_job, 1);
    }
    MPI_Finalize();
    if (strcmp(way, "adopt") == 0) {
        CHECK(prctl(PR_GET_CHILD_SUBREAPER, &level) == 0 && level);
        CHECK(wait(NULL) < 0);
    }
    return 0;
}

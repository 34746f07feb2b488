/* Prints the state of the process that a profiler might disturb, to compare with a bare run.
 * With an argument, floating-point traps are set only after MPI_Init. */
#include "test/check.h"

#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <mpi.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW };

static volatile sig_atomic_t children_ended;
static int (*start)(const char *), (*stop)(const char *);

static void count_child(int signal)
{
    (void)signal;
    children_ended++;
}

static int ignore_region(const char *name)
{
    return !name;
}

static void show(const char *when)
{
    printf("%s: traps %#x, rounding %#x, SIGCHLD %d, signals ", when, fegetexcept(), fegetround(),
           children_ended);
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int signal = 1; signal <= SIGRTMAX; signal++) {
        struct sigaction action = {0};
        sigaction(signal, NULL, &action);
        bool handled = action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
        printf("%x", handled + 2 * (action.sa_handler == SIG_IGN) +
                         4 * (sigismember(&blocked, signal) == 1));
    }
    printf(", %s\n", waitpid(-1, NULL, WNOHANG | __WALL) < 0 ? "no child" : "a child");
}

/* New regions, call sites and mistakes take the slow paths, and make the record grow. */
static void keep_errno_and_flags(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    for (int i = 0; i < 3000; i++) {
        char name[16];
        int number;
        snprintf(name, sizeof name, "region %d", i);
        errno = EDOM;
        start(name);
        MPI_Comm_rank(MPI_COMM_WORLD, &number);
        MPI_Send(&number, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
        stop(name);
        stop("never started");
        CHECK_EQUAL(errno, EDOM);
    }
    CHECK_EQUAL(fetestexcept(FE_ALL_EXCEPT), 0);
}

/* The child measures nothing, writes nothing, and leaves its parent's record alone. */
static void fork_a_child(void)
{
    int status;
    fflush(stdout);
    start("around the fork");
    pid_t child = fork();
    if (child == 0) {
        start("in the child");
        stop("in the child");
        stop("around the fork");
        exit(5);
    }
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 5);
    stop("around the fork");
}

int main(int argc, char **argv)
{
    start = stop = ignore_region;
    if (dlsym(RTLD_DEFAULT, "rankscope_start")) {
        start = (int (*)(const char *))dlsym(RTLD_DEFAULT, "rankscope_start");
        stop = (int (*)(const char *))dlsym(RTLD_DEFAULT, "rankscope_stop");
    }
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = count_child, .sa_flags = SA_RESTART},
              NULL);
    feenableexcept(argc > 1 ? 0 : TRAPS);
    fesetround(FE_UPWARD);
    show("at the start");
    MPI_Init(&argc, &argv);
    show("after init");
    feenableexcept(TRAPS);
    keep_errno_and_flags();
    fork_a_child();
    CHECK(chdir("/") == 0);
    show("before finalize");
    MPI_Finalize();
    usleep(100000); /* time for a child of the profiler's to end */
    show("after finalize");
    CHECK_EQUAL(start("too late") + stop("too late"), 0);
    return 0;
}

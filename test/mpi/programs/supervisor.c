/* Starts measuring, forks twice beside an idle thread, and the grandchild is the rank, which prints
 * its pid. With an argument, the rank is killed. */
#include "test/check.h"

#include <mpi.h>
#include <pthread.h>
#include <rankscope.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_barrier_t ready;

static void *idle(void *unused)
{
    rankscope_start("worker");
    pthread_barrier_wait(&ready);
    pause();
    return unused;
}

static void pass_through(const char *region)
{
    rankscope_start(region);
    rankscope_stop(region);
}

static void go_on_in_child(void)
{
    int status;
    if (fork() == 0)
        return;
    pass_through("supervising");
    CHECK(wait(&status) > 0);
    exit(status != 0);
}

int main(int argc, char **argv)
{
    pthread_t thread;
    rankscope_start("all");
    pthread_barrier_init(&ready, NULL, 2);
    CHECK(pthread_create(&thread, NULL, idle, NULL) == 0);
    pthread_barrier_wait(&ready);
    pass_through("before");
    go_on_in_child();
    pass_through("between");
    go_on_in_child();
    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    if (argc > 1)
        raise(SIGKILL);
    printf("%d\n", (int)getpid());
    return MPI_Finalize();
}

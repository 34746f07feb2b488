/* Starts measuring, forks twice beside an idle thread, and the grandchild is the rank, which prints
 * its pid. With "die", the rank is killed. With "leave", it starts MPI once the supervisor has
 * ended, and holds standard output open until it is done. */
#include "test/check.h"

#include <mpi.h>
#include <pthread.h>
#include <rankscope.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_barrier_t ready;
static const char *mode;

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
    if (strcmp(mode, "leave") == 0)
        exit(0);
    CHECK(wait(&status) > 0);
    exit(status != 0);
}

int main(int argc, char **argv)
{
    pthread_t thread;
    int supervisors[2];
    mode = argc > 1 ? argv[1] : "";
    CHECK(pipe(supervisors) == 0);
    rankscope_start("all");
    pthread_barrier_init(&ready, NULL, 2);
    CHECK(pthread_create(&thread, NULL, idle, NULL) == 0);
    pthread_barrier_wait(&ready);
    pass_through("before");
    go_on_in_child();
    pass_through("between");
    go_on_in_child();
    close(supervisors[1]);
    if (strcmp(mode, "leave") == 0)
        CHECK(read(supervisors[0], &(char){0}, 1) == 0);
    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(mode, "die") == 0)
        raise(SIGKILL);
    printf("%d\n", (int)getpid());
    return MPI_Finalize();
}

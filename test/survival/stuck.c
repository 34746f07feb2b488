/* Makes known traffic, then hangs: rank 0 in a receive from the last rank, the others in an
 * allreduce. The last rank ends in the way that the argument names once a file "go" exists;
 * "deadlock" has it receive from rank 0 instead. Without an argument, nothing hangs. */
#include <mpi.h>

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

/* Found at run time, so that one binary runs with and without the preloaded library. */
int rankscope_start(const char *name) __attribute__((weak));
int rankscope_stop(const char *name) __attribute__((weak));

static void region(int (*boundary)(const char *), const char *name)
{
    if (boundary)
        boundary(name);
}

static void solve(int rank, int size)
{
    char out[1000] = "", in[1000];
    double value = 1;
    region(rankscope_start, "solve");
    for (int step = 0; step < 10; step++) {
        MPI_Sendrecv(out, 1000, MPI_CHAR, (rank + 1) % size, 0, in, 1000, MPI_CHAR,
                     (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    region(rankscope_stop, "solve");
}

static void end(const char *ending)
{
    int value;
    if (strcmp(ending, "deadlock") == 0)
        MPI_Recv(&value, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* last's site */
    while (access("go", F_OK) != 0)
        usleep(10000);
    if (strcmp(ending, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 3);
    if (strcmp(ending, "exit") == 0)
        exit(4);
    if (strcmp(ending, "segfault") == 0)
        raise(SIGSEGV);
    if (strcmp(ending, "release") == 0)
        MPI_Send(&(int){0}, 1, MPI_INT, 0, 1, MPI_COMM_WORLD);
    else
        for (;;)
            pause();
}

static void doze(int number)
{
    (void)number;
    int saved = errno;
    poll(NULL, 0, 100);
    errno = saved;
}

/* MPI spins while it waits. This makes it sleep after each tick of processor time. */
static void doze_from_now_on(void)
{
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = doze, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{.tv_usec = 1000}, {.tv_usec = 1000}}, NULL);
}

static void hang(int rank, int size, const char *ending)
{
    int value = 0;
    region(rankscope_start, "stuck");
    if (rank == size - 1)
        end(ending);
    else if (rank == 0)
        MPI_Recv(&value, 1, MPI_INT, size - 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* 0's site */
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* others' site */
    region(rankscope_stop, "stuck");
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (getenv("IGNORE_SIGTERM"))
        signal(SIGTERM, SIG_IGN);
    solve(rank, size);
    if (argc > 1) {
        doze_from_now_on();
        hang(rank, size, argv[1]);
    }
    MPI_Finalize();
    return 0;
}

/* planted ROUNDS COMPUTE SLEEP IO MPI [kill]: spends so many microseconds on each in a round. Each
 * rank then prints the seconds that it has measured itself, by activity. */
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static double now(void)
{
    return seconds(CLOCK_MONOTONIC);
}

/* Returns the CPU time that it took. */
static double compute(double length)
{
    double start = seconds(CLOCK_THREAD_CPUTIME_ID), used = 0;
    while (used < length) {
        for (volatile int step = 0; step < 5000; step++)
            ;
        used = seconds(CLOCK_THREAD_CPUTIME_ID) - start;
    }
    return used;
}

/* The time that this thread has been ready to run, without a CPU. */
static double waited(int schedstat)
{
    char text[128] = "", *rest;
    if (pread(schedstat, text, sizeof text - 1, 0) <= 0)
        return 0;
    strtod(text, &rest);
    return strtod(rest, NULL) * 1e-9;
}

int main(int count, char **arguments)
{
    static char block[4096];
    int schedstat = open("/proc/thread-self/schedstat", O_RDONLY), rank;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double lengths[4], computed = 0, blocked = 0, io = 0, mpi = 0, start = now();
    for (int i = 0; i < 4; i++)
        lengths[i] = strtod(arguments[2 + i], NULL) * 1e-6;
    int file = open(rank ? "later" : "first", O_WRONLY | O_CREAT | O_SYNC, 0600);
    for (long round = strtol(arguments[1], NULL, 10); round > 0; round--) {
        computed += compute(lengths[0]);
        double before = lengths[1] > 0 ? waited(schedstat) : 0, mark = now();
        if (lengths[1] > 0) {
            usleep((useconds_t)(lengths[1] * 1e6));
            blocked += now() - mark;
            blocked -= waited(schedstat) - before;
        }
        for (mark = now(); now() < mark + lengths[2];)
            if (pwrite(file, block, sizeof block, 0) < 0)
                return 1;
        io += now() - mark;

        /* The ranks take turns to be late, so that they wait for about that long on average. */
        if (lengths[3] > 0 && round % 2 == rank % 2)
            computed += compute(2 * lengths[3]);
        mark = now();
        if (lengths[3] > 0)
            MPI_Barrier(MPI_COMM_WORLD);
        mpi += now() - mark;
    }
    printf("%d compute %f blocked %f io %f mpi %f cpu_wait %f\n", rank, computed, blocked, io, mpi,
           now() - start - computed - blocked - io - mpi);
    fflush(stdout);
    if (count > 6)
        raise(SIGKILL);
    MPI_Finalize();
}

/* Each rank makes calls, in ever new regions, until its own timer sends it SIGKILL. It counts the
 * calls that have returned in the mapped file truth.RANK. The argument seeds the timers. */
#include <mpi.h>
#include <rankscope.h>

#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static volatile uint64_t *map_truth(int rank)
{
    char name[32];
    snprintf(name, sizeof name, "truth.%d", rank);
    int file = open(name, O_RDWR | O_CREAT, 0600);
    if (ftruncate(file, sizeof(uint64_t)) != 0)
        abort();
    return mmap(NULL, sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}

static void die_soon(long seed, int rank)
{
    unsigned short state[] = {1, (unsigned short)rank, (unsigned short)seed};
    timer_t timer;
    timer_create(CLOCK_MONOTONIC,
                 &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL}, &timer);
    long nanoseconds = 1 + nrand48(state) % 2000000;
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = nanoseconds}, NULL);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    signal(SIGTERM, SIG_IGN);
    volatile uint64_t *returned = map_truth(rank);
    MPI_Barrier(MPI_COMM_WORLD);
    die_soon(strtol(argv[1], NULL, 10), rank);
    for (;;) {
        char name[32], out[24] = "", in[24];
        snprintf(name, sizeof name, "r%d", (int)(*returned / 8));
        rankscope_start(name);
        MPI_Sendrecv(out, 24, MPI_CHAR, 0, 0, in, 24, MPI_CHAR, 0, 0, MPI_COMM_SELF,
                     MPI_STATUS_IGNORE);
        ++*returned;
        rankscope_stop(name);
    }
}

/* Hides MPI behind a layer, which ends in a tail call. With an argument, rank 0 then hangs in a
 * loop, rank 1 in a sleep, and the others in MPI. */
#include <mpi.h>

#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

static volatile double sink;

static inline __attribute__((always_inline)) void kernel(void)
{
    for (int i = 0; i < 200000; i++)
        sink = sink * 0.5 + i; /* the hot line */
}

KEPT static void work(double seconds)
{
    for (clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC); clock() < end;)
        kernel();
}

KEPT static void layer_wait(void)
{
    MPI_Barrier(MPI_COMM_WORLD); /* the jump */
}

KEPT static void layer_sync(void)
{
    layer_wait();
    sink++;
}

KEPT static void solve(int rank)
{
    work(rank ? 0.1 : 0.6);
    layer_sync();
    sink++;
}

KEPT static void spin(void)
{
    for (;;)
        sink++;
}

KEPT static void hang(int rank)
{
    if (rank == 0)
        spin();
    if (rank == 1)
        pause();
    layer_sync();
    sink++;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    (argc > 1 ? hang : solve)(rank);
    return MPI_Finalize();
}

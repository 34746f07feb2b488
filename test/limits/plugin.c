/* Built twice, with names of equal length for WORK, so that the two have the same layout. */
#include <mpi.h>

void run(int count);

static __attribute__((noinline)) void WORK(int count)
{
    while (count--)
        MPI_Barrier(MPI_COMM_SELF);
}

void run(int count)
{
    WORK(count);
}

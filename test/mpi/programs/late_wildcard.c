/* The last rank is a second late for finalize, and meanwhile listens for any message at all. */
#include "test/check.h"

#include <mpi.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

int main(void)
{
    int rank, size, arrived = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int look = 0; rank == size - 1 && look < 100; look++) {
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
        CHECK(!arrived);
        usleep(10000);
    }
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    int result = MPI_Finalize();
    getrusage(RUSAGE_SELF, &after);
    printf("rank %d slept %ld times\n", rank, after.ru_nvcsw - before.ru_nvcsw);
    return result;
}

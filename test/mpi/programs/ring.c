/* The plainest program: each rank sends 100 bytes to the next, and all sum their ranks.
 * Usage: ring [EXIT_STATUS [SECONDS that the last rank is late for finalize]] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank, size, sum;
    char message[100] = "";
    MPI_Comm copy;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Sendrecv_replace(message, 100, MPI_CHAR, (rank + 1) % size, 0, (rank + size - 1) % size, 0,
                         copy, MPI_STATUS_IGNORE);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Comm_free(&copy);
    if (rank == 0)
        printf("sum %d\n", sum);
    fflush(stdout);
    if (argc > 2 && rank == size - 1)
        sleep(atoi(argv[2]));
    MPI_Finalize();
    return argc > 1 ? atoi(argv[1]) : 0;
}

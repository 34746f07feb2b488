/* Rank 1 joins each collective only after rank 0 has left it, so an added barrier would hang. */
#include <mpi.h>
#include <stddef.h>

static void take_turns(int rank, int (*collective)(int *))
{
    int number = 0;
    if (rank == 1)
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    collective(&number);
    if (rank == 0)
        MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
}

static int broadcast(int *number)
{
    return MPI_Bcast(number, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

static int reduce(int *number)
{
    int sum;
    return MPI_Reduce(number, &sum, 1, MPI_INT, MPI_SUM, 1, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < 20; i++) {
        take_turns(rank, broadcast);
        take_turns(rank, reduce);
    }
    return MPI_Finalize();
}

/* A user of stub.c, as a program or a plugin. */
#include <stdio.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Comm_rank(int comm, int *rank);
double MPI_Reduce(double value);
void mpi_comm_size_(const int *comm, int *size, int *error);
int MPI_Finalize(void);
int MPI_Barrier(int comm) __attribute__((weak));

static int early_rank = -1;

__attribute__((constructor)) static void start(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(9, &early_rank);
}

int main(void)
{
    int (*volatile finalize)(void) = MPI_Finalize;
    int comm = 9;
    int size = 0;
    int error = 0;
    mpi_comm_size_(&comm, &size, &error);
    printf("rank %d of %d, %.2f, %s\n", early_rank, size, MPI_Reduce(2.5),
           MPI_Barrier ? "barrier" : "no barrier");
    return finalize();
}

/* Another PMPI tool, as small as they come. */
#include <mpi.h>
#include <stdio.h>

static int reductions = -1;

int MPI_Init(int *argc, char ***argv)
{
    reductions = 0;
    return PMPI_Init(argc, argv);
}

int MPI_Allreduce(const void *from, void *to, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm)
{
    reductions++;
    return PMPI_Allreduce(from, to, count, type, op, comm);
}

int MPI_Finalize(void)
{
    printf("the other tool saw %d\n", reductions);
    return PMPI_Finalize();
}

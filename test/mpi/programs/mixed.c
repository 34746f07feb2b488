/* The C half of bindings.F90. It follows a Fortran call that never reaches MPI's C function. */
#include <mpi.h>

void sum_in_c(void)
{
    int *bound, found, number = 1;
    PMPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &found);
    MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* = 1 4 4 */
}

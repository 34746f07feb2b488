/* A library of multiple-precision integers, whose names are also Fortran's for MPI's functions. */
#include <stdio.h>

double mpi_init(double value)
{
    return value + 1;
}

double MPI_SCAN(double value)
{
    return value * 2;
}

int main(void)
{
    printf("%.1f\n", MPI_SCAN(mpi_init(0.5)));
    return 0;
}

/* With stub.c, a real MPI that is of no kind that Rankscope knows. */
#include <stdio.h>
#include <stdlib.h>

int PMPI_Get_library_version(char *version, int *length)
{
    *length = sprintf(version, "HPE MPT 2.25");
    return 0;
}

int MPI_Get_library_version(char *version, int *length)
{
    return PMPI_Get_library_version(version, length);
}

int PMPI_Graph_neighbors_count(void)
{
    abort();
}

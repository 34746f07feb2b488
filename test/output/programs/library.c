#include <mpi.h>

void library_barrier(void);

static volatile int barriers;

void library_barrier(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    barriers++; /* the return address is on this line */
}

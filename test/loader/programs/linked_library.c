/* With LIBRARY, a library that is linked with Rankscope; without, a program that is not. */
void work(void);

#ifdef LIBRARY
#include <mpi.h>
#include <rankscope.h>

void work(void)
{
    MPI_Init(0, 0);
    rankscope_start("work");
    MPI_Barrier(MPI_COMM_WORLD);
    rankscope_stop("work");
    MPI_Finalize();
}
#else
int main(void)
{
    work();
}
#endif

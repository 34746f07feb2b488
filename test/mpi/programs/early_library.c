/* A library that starts MPI in its constructor, and the program that is linked with it. */
#include <mpi.h>

#ifdef LIBRARY
__attribute__((constructor)) static void start(void)
{
    MPI_Init(0, 0);
}
#else
int main(void)
{
    return MPI_Finalize();
}
#endif

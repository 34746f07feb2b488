/* A library that starts MPI in its constructor, and the program that is linked with it. If there is
 * a directory "scratch", it first goes there and opens a file in place of standard error. */
#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

#ifdef LIBRARY
__attribute__((constructor)) static void start(void)
{
    if (chdir("scratch") == 0 && close(STDERR_FILENO) == 0)
        creat("data", 0600);
    MPI_Init(0, 0);
}
#else
int main(void)
{
    return MPI_Finalize();
}
#endif

/* Seven barriers, and one more in the constructor if MPI has started by then. */
#include <mpi.h>

static int was_started;

__attribute__((constructor)) static void start(void)
{
    MPI_Initialized(&was_started);
    if (was_started)
        MPI_Barrier(MPI_COMM_WORLD);
}

#ifdef OWN_DEFAULTS
const char *sanitizer_defaults(void) __asm__("__asan_default_options");
const char *sanitizer_defaults(void)
{
    return "detect_leaks=0";
}
#endif

int main(void)
{
    if (!was_started)
        MPI_Init(0, 0);
    for (int count = 0; count < 7; count++)
        MPI_Barrier(MPI_COMM_WORLD);
    return was_started ? 0 : MPI_Finalize();
}

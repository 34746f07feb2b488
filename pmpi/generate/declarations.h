/* What the generator reads: MPI's functions, and Open MPI's extensions. */
#include <mpi.h>
#if __has_include(<mpi-ext.h>) && defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include "adapters/gptl/comm.h"

#include "adapters/gptl/dialect.h"

bool rs_gptl_mpi_runs(void)
{
    int started = 0, ended = 0;
    PMPI_Initialized(&started);
    PMPI_Finalized(&ended);
    return started && !ended;
}

MPI_Comm rs_gptl_comm(MPI_Comm comm)
{
    return !comm && rs_gptl_dialect.zero_is_world ? MPI_COMM_WORLD : comm;
}

/* The standard ABI has no MPI_Fint, and converts handles under another name. */
#if defined(MPI_ABI_VERSION) && MPI_ABI_VERSION > 0
#define MPI_Comm_f2c MPI_Comm_fromint
#endif

MPI_Comm rs_gptl_fortran_comm(int comm)
{
    if (!rs_gptl_mpi_runs())
        return MPI_COMM_NULL;
    return !comm && rs_gptl_dialect.zero_is_world ? MPI_COMM_WORLD : MPI_Comm_f2c(comm);
}

#include "adapters/gptl/sync.h"

#include "adapters/gptl/error.h"
#include "adapters/gptl/timer.h"
#include "include/rankscope/gptl/gptlmpi.h"
#include "pmpi/before_call.h"

/* The barrier is made whether or not it can be timed, since the other ranks make theirs. */
int rs_gptl_barrier(MPI_Comm comm, struct rs_gptl_text name)
{
    int result = rs_gptl_start(name, NULL);
    int status = rs_gptl_mpi_runs() ? MPI_Barrier(rs_gptl_comm(comm)) : MPI_SUCCESS;
    if (result == 0)
        result = rs_gptl_stop(name, 0);
    if (status != MPI_SUCCESS)
        return rs_gptl_fail(RS_GPTL_MPI_FAILED, "GPTLbarrier met MPI error %d", status);
    return result;
}

RS_EXPORT int GPTLbarrier(MPI_Comm comm, const char *name)
{
    return rs_gptl_barrier(comm, rs_gptl_c_text(name));
}

static bool start_if_initialized(const char *name)
{
    return rs_gptl.initialized && rs_gptl_start(rs_gptl_c_text(name), NULL) == 0;
}

static void before_collective(const char *function, MPI_Comm comm)
{
    char name[64];
    snprintf(name, sizeof name, "sync_%s", function + strlen("MPI_"));
    bool started = start_if_initialized(name);
    PMPI_Barrier(comm);
    if (started)
        rs_gptl_stop(rs_gptl_c_text(name), 0);
}

static void before_receive(int source, int tag, MPI_Comm comm)
{
    static const char name[] = "sync_Recv";
    bool started = start_if_initialized(name);
    PMPI_Probe(source, tag, comm, MPI_STATUS_IGNORE);
    if (started)
        rs_gptl_stop(rs_gptl_c_text(name), 0);
}

static void before_call(const struct rs_function *function, MPI_Comm comm, int rank, int tag)
{
    if (function->category == RS_CATEGORY_COLLECTIVE && !function->moves_no_bytes)
        before_collective(function->name, comm);
    else if (strcmp(function->name, "MPI_Recv") == 0)
        before_receive(rank, tag, comm);
}

void rs_gptl_sync_set(bool on)
{
    rs_mpi_set_before_call(on ? before_call : NULL);
}

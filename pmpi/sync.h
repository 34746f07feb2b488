/* GPTL's sync_mpi: the one way in which a program can ask for synchronisation around its calls. */
#ifndef RS_PMPI_SYNC_H
#define RS_PMPI_SYNC_H

#include "base/compiler.h"

#include <mpi.h>

/* Each runs before the call is timed. The MPI calls that it makes are not counted. */
struct rs_sync {
    /* For each counted blocking collective that moves data; `function` is as in "MPI_Bcast". */
    void (*collective)(const char *function, MPI_Comm comm);
    /* For each counted MPI_Recv. */
    void (*receive)(int source, int tag, MPI_Comm comm);
};

/* NULL unless the program has asked. Call rs_sites_unstamp after a change. */
extern const struct rs_sync *rs_sync RS_SHARED(sync);

#endif

/* A topology's neighbours, in the order of a neighbourhood collective's blocks. */
#ifndef RS_PMPI_NEIGHBOURS_H
#define RS_PMPI_NEIGHBOURS_H

#include "pmpi/library.h"

struct rs_neighbours {
    int in, out;
    int ranks[]; /* sources, then destinations; only whether each is MPI_PROC_NULL is reliable */
};

/* NULL if the communicator has no topology. Its handle must be valid. */
struct rs_neighbours *rs_neighbours_ask(MPI_Comm comm, int own_rank);

void rs_neighbours_release(struct rs_neighbours *neighbours);

#endif

/* A topology's neighbours, in the order of a neighbourhood collective's blocks. */
#ifndef RS_PMPI_NEIGHBOURS_H
#define RS_PMPI_NEIGHBOURS_H

#include "pmpi/comm.h"

struct rs_neighbours {
    int in, out;
    int ranks[]; /* sources, then destinations; only whether each is MPI_PROC_NULL is reliable */
};

/* Asks MPI once. The communicator must have a topology. Never NULL; keeps errno. */
const struct rs_neighbours *rs_neighbours_of(struct rs_comm *comm);

void rs_neighbours_release(struct rs_neighbours *neighbours);

#endif

/* The barriers that a program asks GPTL for. */
#ifndef RS_GPTL_SYNC_H
#define RS_GPTL_SYNC_H

#include "adapters/gptl/comm.h"
#include "adapters/gptl/name.h"

/* The option sync_mpi. */
void rs_gptl_sync_set(bool on);

int rs_gptl_barrier(MPI_Comm comm, struct rs_gptl_text name);

#endif

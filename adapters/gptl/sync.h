/* The barriers that a program asks GPTL for, and what its MPI calls have in common. */
#ifndef RS_GPTL_SYNC_H
#define RS_GPTL_SYNC_H

#include "adapters/gptl/name.h"

#include <mpi.h>

/* The option sync_mpi. */
void rs_gptl_sync_set(bool on);

int rs_gptl_barrier(MPI_Comm comm, struct rs_gptl_text name);

/* Between MPI_Init and MPI_Finalize. */
bool rs_gptl_mpi_runs(void);

/* The communicator that a C or Fortran handle means in the dialect. */
MPI_Comm rs_gptl_comm(MPI_Comm comm);
MPI_Comm rs_gptl_fortran_comm(int comm);

#endif

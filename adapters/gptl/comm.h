/* What GPTL's calls of MPI have in common. */
#ifndef RS_GPTL_COMM_H
#define RS_GPTL_COMM_H

#include <mpi.h>
#include <stdbool.h>

/* Between MPI_Init and MPI_Finalize. */
bool rs_gptl_mpi_runs(void);

/* The communicator that a C or Fortran handle means in the dialect. */
MPI_Comm rs_gptl_comm(MPI_Comm comm);
MPI_Comm rs_gptl_fortran_comm(int comm);

#endif

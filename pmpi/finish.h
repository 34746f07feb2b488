/* Meeting the other ranks at the end, and carrying the records to the writer over MPI. These are
 * the only messages that Rankscope sends. Each is collective, and calls rs_runtime_finish. */
#ifndef RS_PMPI_FINISH_H
#define RS_PMPI_FINISH_H

#include "pmpi/library.h"

void rs_mpi_finish(MPI_Comm world);

#ifdef RS_HAS_SESSIONS
void rs_mpi_finish_session(MPI_Session session);
#endif

#endif

/* The one way in which a program can have something done before its calls: GPTL's sync_mpi. */
#ifndef RS_PMPI_BEFORE_CALL_H
#define RS_PMPI_BEFORE_CALL_H

#include "core/call.h"

#include <mpi.h>

/* Runs before a counted call on a known communicator is timed. Its own MPI calls are not counted.
 * `rank` and `tag` are the call's arguments, where it has them. */
typedef void rs_before_call(const struct rs_function *function, MPI_Comm comm, int rank, int tag);

/* NULL takes the hook away. */
void rs_mpi_set_before_call(rs_before_call *hook) RS_SHARED(mpi_set_before_call);

#endif

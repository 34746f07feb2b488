/* The rule of one-sided calls, which follows rs_on and a success. */
#ifndef RS_PMPI_ONESIDED_H
#define RS_PMPI_ONESIDED_H

#include "pmpi/call.h"

/* For the direction in which a call moves nothing, not even an empty message. */
enum { RS_NOTHING = -1 };

void rs_accessed(const struct rs_mpi_call *call, MPI_Count put_count, MPI_Datatype put_type,
                 MPI_Count got_count, MPI_Datatype got_type);

#endif

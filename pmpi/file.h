/* The rules of file calls: what was really transferred, credited to the call that began it.
 * `kind` is RS_REQUEST_READ or RS_REQUEST_WRITE. Those with a call follow rs_on and a success. */
#ifndef RS_PMPI_FILE_H
#define RS_PMPI_FILE_H

#include "pmpi/request.h"

void rs_file_done(const struct rs_mpi_call *call, enum rs_request_kind kind, MPI_Count count,
                  MPI_Datatype type, const MPI_Status *status);

void rs_file_posted(const struct rs_mpi_call *call, enum rs_request_kind kind, MPI_Count count,
                    MPI_Datatype type, MPI_Request handle);

/* With no status, all that was asked for is credited. */
void rs_file_completed(struct rs_thread *thread, const struct rs_request *request,
                       const MPI_Status *status);

/* A split collective. */
void rs_file_begun(const struct rs_mpi_call *call, MPI_Count count, MPI_Datatype type);
void rs_file_ended(const struct rs_mpi_call *call, enum rs_request_kind kind,
                   const MPI_Status *status);

#endif

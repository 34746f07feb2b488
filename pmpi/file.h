/* The rules of file calls: what was really transferred, credited to the call that began it. Writes
 * are sent, and reads received. */
#ifndef RS_PMPI_FILE_H
#define RS_PMPI_FILE_H

#include "pmpi/call.h"

void rs_file_done(struct rs_mpi_call call, enum rs_direction way, MPI_Count count,
                  MPI_Datatype type, const MPI_Status *status);

/* For a request of RS_REQUEST_READ or RS_REQUEST_WRITE. */
void rs_file_completed(struct rs_thread *thread, const struct rs_posted *request,
                       const MPI_Status *status);

/* A split collective. */
void rs_file_begun(struct rs_mpi_call call, MPI_Count count, MPI_Datatype type);
void rs_file_ended(struct rs_mpi_call call, enum rs_direction way, const MPI_Status *status);

#endif

/* The rules of file calls: what was really transferred, credited to the call that began it. Writes
 * are sent, and reads received. */
#ifndef RS_PMPI_FILE_H
#define RS_PMPI_FILE_H

#include "core/file_call.h"
#include "pmpi/call.h"

/* Before every one. `closing` is the handle of one that has no route to its file, or 0. */
void rs_file_entering(struct rs_mpi_call call, MPI_File closing, const char *name);

void rs_file_opened(struct rs_mpi_call call, const char *name, MPI_File made);

/* After one that is no request. `file` and `name` may be NULL. */
void rs_file_used(struct rs_mpi_call call, enum rs_file_step step, const struct rs_comm *file,
                  const char *name);

void rs_file_done(struct rs_mpi_call call, enum rs_direction way, MPI_Count count,
                  MPI_Datatype type, const MPI_Status *status);

void rs_file_posted(struct rs_mpi_call call, enum rs_direction way, MPI_Count count,
                    MPI_Datatype type, MPI_Request handle);

/* For a request of RS_REQUEST_READ or RS_REQUEST_WRITE. */
void rs_file_completed(struct rs_thread *thread, const struct rs_posted *request,
                       const MPI_Status *status);

/* A split collective. */
void rs_file_begun(struct rs_mpi_call call, enum rs_direction way, MPI_Count count,
                   MPI_Datatype type);
void rs_file_ended(struct rs_mpi_call call, enum rs_direction way, const MPI_Status *status);

#endif

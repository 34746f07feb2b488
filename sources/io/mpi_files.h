/* MPI's file calls, which are counted in place of the system calls beneath them. */
#ifndef RS_SOURCES_IO_MPI_FILES_H
#define RS_SOURCES_IO_MPI_FILES_H

#include "core/file_call.h"

void rs_io_mpi_call(struct rs_file_call *call);

#endif

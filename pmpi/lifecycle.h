/* The calls that start, pause and end measuring. Each stands for a whole wrapper. */
#ifndef RS_PMPI_LIFECYCLE_H
#define RS_PMPI_LIFECYCLE_H

#include "pmpi/entry.h"

enum { RS_LIFECYCLE_ARGUMENTS = 6 };

/* Each passes on all of `arguments`, which is harmless beyond the real function's last. */
typedef rs_word rs_lifecycle(struct rs_mpi_function *function, struct rs_caller caller,
                             const rs_word arguments[RS_LIFECYCLE_ARGUMENTS]);

rs_lifecycle rs_mpi_init, rs_mpi_finalize, rs_mpi_abort, rs_mpi_pcontrol;
rs_lifecycle rs_mpi_session_init, rs_mpi_session_finalize;

#endif

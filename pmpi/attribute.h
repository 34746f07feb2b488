/* Ours is the last of MPI_COMM_SELF's delete callbacks. Open MPI skips it once another has failed,
 * and MPICH heeds the last one's result alone. So we pass the program's on, and see their results.
 */
#ifndef RS_PMPI_ATTRIBUTE_H
#define RS_PMPI_ATTRIBUTE_H

#include "pmpi/library.h"

/* What to give MPI in place of a communicator's delete callback. Thread-safe. */
rs_word rs_watch_delete_callback(rs_word callback, bool is_fortran, const void *caller);

#endif

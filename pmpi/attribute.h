/* Open MPI calls no more of MPI_COMM_SELF's delete callbacks once one has failed. Ours is the last,
 * and other ranks wait in theirs for it. So we pass the program's on, and see a failure. */
#ifndef RS_PMPI_ATTRIBUTE_H
#define RS_PMPI_ATTRIBUTE_H

#include "pmpi/library.h"

/* What to give MPI in place of a communicator's delete callback. Thread-safe. */
rs_word rs_watch_delete_callback(rs_word callback, bool is_fortran);

#endif

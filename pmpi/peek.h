/* Asks MPI about requests that the program has not yet completed. */
#ifndef RS_PMPI_PEEK_H
#define RS_PMPI_PEEK_H

#include "pmpi/request.h"

/* MPI_Request_get_status, without the error handler that MPICH runs for a request that has failed.
 * MPI_ERR_PENDING if it cannot be asked so. */
int rs_request_peek(MPI_Request handle, int *done, MPI_Status *status);

/* MPI_Waitall does not tell which message came last. So this does the first part of its waiting,
 * until only one peer's messages are outstanding. It returns one of those, a receive if there is
 * one, or NULL if it cannot tell. */
const struct rs_posted *rs_await_all_but_last(const struct rs_watch *watch);

#endif

/* Whom a call waited for, as its site's sample is told (core/wait_sample.h). Only a call that is
 * due to be sampled pays for finding that out. All keep errno. */
#ifndef RS_PMPI_AWAITED_H
#define RS_PMPI_AWAITED_H

#include "pmpi/call.h"

/* Offers a call's sample, which needs no time. That of a poll stands for its whole loop, and is
 * held until rs_poll_found. */
void rs_offer(const struct rs_mpi_call *call, struct rs_wait_sample sample);

/* The same for a call that completed a collective. Of `sample`, only `awaits` and `among_others`
 * count. */
void rs_offer_collective(const struct rs_mpi_call *call, const struct rs_posted *request,
                         struct rs_wait_sample sample);

/* Describes a collective of a window or file that orders no messages, so no trace has it. */
struct rs_transfer rs_meeting(struct rs_comm *comm);

/* The call was one. `comm` may be NULL. */
void rs_met(struct rs_mpi_call call, struct rs_comm *comm);

/* A lock, unlock or flush. */
void rs_access_ordered(struct rs_mpi_call call);

/* MPI_Win_start or MPI_Win_post, and the call that ends its epoch. */
void rs_epoch_opened(struct rs_mpi_call call, enum rs_epoch epoch, MPI_Group group);
void rs_epoch_closed(struct rs_mpi_call call, enum rs_epoch epoch);

#endif

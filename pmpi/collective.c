#include "pmpi/collective.h"

void rs_collective_posted(struct rs_mpi_call call, struct rs_volume volume, unsigned flags,
                          MPI_Request handle)
{
    /* Members may start persistent ones in different orders, so each numbers its own starts. */
    struct rs_comm *comm = rs_comm_of(&call);
    uint64_t bytes = volume.sent + volume.received;
    struct rs_transfer whole = flags & RS_PERSISTENT
                                   ? rs_collective(&call, rs_comm_next_id(comm), UINT64_MAX, bytes)
                                   : rs_collective(&call, comm->id, comm->collectives++, bytes);
    whole.pending = true;
    struct rs_posted *request =
        rs_request_new(&call, (rs_word)handle, RS_REQUEST_COLLECTIVE | flags, volume.sent);
    request->origin.peer = whole.peer;
    request->transfer = whole;
    request->outside_kiloticks = rs_outside_kiloticks(call.route->origin.thread);
    if (flags & RS_PERSISTENT)
        return;
    rs_credit_volume(&call, volume);
    rs_notify_transfer(call.route->origin.thread, &whole);
}

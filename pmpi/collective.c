#include "pmpi/collective.h"

#include "pmpi/p2p.h"

void rs_collective_posted(const struct rs_mpi_call *call, struct rs_volume volume, unsigned flags,
                          MPI_Request handle)
{
    struct rs_comm *comm = call->view->comm;
    struct rs_request *request =
        rs_request_new(call, (rs_word)handle, RS_REQUEST_COLLECTIVE, flags, volume.sent);
    struct rs_request own = {.kind = RS_REQUEST_COLLECTIVE,
                             .peer = rs_root(call),
                             .tag = comm->size + comm->remote_size,
                             .bytes = volume.sent,
                             .bytes_received = volume.received,
                             .posted = call->start};
    /* Members may start persistent ones in different orders, so each numbers its own starts. */
    own.comm = flags & RS_PERSISTENT ? rs_comm_next_id(comm) : comm->id;
    own.order = flags & RS_PERSISTENT ? UINT64_MAX : comm->collectives++;
    request->bytes_received = own.bytes_received;
    request->peer = own.peer;
    rs_copy_envelope(request, &own);
    if (flags & RS_PERSISTENT)
        return;
    rs_count_on_comm(call);
    rs_credit_volume(call, call->use, volume);
    if (rs_observed.transfers)
        rs_notify_request(call->thread, &own, true);
}

#include "pmpi/collective.h"

#include "pmpi/p2p.h"

void rs_collective_posted(const struct rs_mpi_call *call, struct rs_volume volume, unsigned flags,
                          MPI_Request handle)
{
    struct rs_comm *comm = call->view->comm;
    struct rs_request *request =
        rs_request_new(call, (rs_word)handle, RS_REQUEST_COLLECTIVE, flags, volume.sent);
    request->bytes_received = volume.received;
    request->peer = rs_root(call);
    request->tag = comm->size + comm->remote_size;
    request->posted = call->start;
    if (flags & RS_PERSISTENT) {
        /* Members may start several in different orders, so each numbers its own starts. */
        request->comm = rs_comm_next_id(comm);
        request->order = UINT64_MAX;
        return;
    }
    request->comm = comm->id;
    request->order = comm->collectives++;
    rs_count_on_comm(call);
    rs_credit_volume(call, request->use, volume);
    if (rs_observed.transfers)
        rs_notify_request(call->thread, request, true);
}

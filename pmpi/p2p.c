#include "pmpi/p2p.h"

void rs_sample_send(struct rs_mpi_call call, uint64_t bytes)
{
    const struct rs_route *route = call.route;
    rs_wait_sample_message(route->origin.thread, route->origin.site,
                           (struct rs_wait_sample){.ticks = call.ticks,
                                                   .bytes = bytes,
                                                   .awaits = RS_AWAITS_RECEIVER,
                                                   .peer = route->dest_peer});
}

void rs_sample_receive(struct rs_mpi_call call, const MPI_Status *status, uint64_t sent,
                       uint64_t received)
{
    const struct rs_route *route = call.route;
    struct rs_wait_sample sample = {
        .ticks = call.ticks, .bytes = sent + received, .peer = rs_sender(&call, status)};
    if (sent > RS_ALWAYS_BUFFERED && route->dest_peer != sample.peer) {
        sample.awaits = RS_AWAITS_EITHER;
        sample.receiver = route->dest_peer;
    }
    rs_wait_sample_message(route->origin.thread, route->origin.site, sample);
}

void rs_receive_enqueued(struct rs_mpi_call call, MPI_Count count, MPI_Datatype type)
{
    if (call.route->rank == MPI_PROC_NULL)
        return;
    rs_credit(&call, RS_RECEIVED, rs_bytes(&call, count, type));
    rs_site_mark(call.route->origin.site, RS_CALL_BYTES_ESTIMATED);
}

void rs_probed(struct rs_mpi_call call, const MPI_Status *status, const MPI_Message *message)
{
    if (call.route->rank == MPI_PROC_NULL)
        return;
    int32_t sender = rs_sender(&call, status);
    uint64_t bytes = rs_status_bytes(status);
    /* A probe waits for the envelope alone, whatever the size. */
    rs_offer(&call, (struct rs_wait_sample){.peer = sender});
    rs_report_message(&call, RS_TRANSFER_PROBE, sender, status->MPI_TAG, bytes, 0);
    if (!message)
        return;
    struct rs_posted *matched = rs_request_new(&call, (rs_word)*message, RS_REQUEST_RECEIVE, bytes);
    matched->origin.peer = sender;
    matched->transfer = rs_message(&call, RS_TRANSFER_RECEIVE, sender, status->MPI_TAG, bytes, 0);
    matched->transfer.wildcard = false;
}

void rs_poll_probed(struct rs_mpi_call call, MPI_Comm comm, int source, const MPI_Status *status,
                    const MPI_Message *message)
{
    if (!message && !rs_observed.transfer && !rs_wait_sample_is_next(call.route->origin.site))
        return;
    struct rs_route route = *call.route;
    route.handle = (rs_word)comm;
    route.rank = source;
    rs_route_adopt(call.route = &route);
    call.start = call.start ? call.start : rs_ticks();
    rs_probed(call, status, message);
}

struct rs_posted rs_take_message(const struct rs_mpi_call *call, const MPI_Message *message)
{
    struct rs_posted *slot = message ? rs_handle_find(&rs_requests, (rs_word)*message) : NULL;
    call->route->in_flight.peer = RS_PEER_NONE;
    if (!slot || *message == MPI_MESSAGE_NO_PROC || !slot->started)
        return rs_no_request;
    struct rs_posted matched = *slot;
    rs_request_forget(matched.handle);
    rs_request_take_over(call, &matched);
    call->route->in_flight.peer = matched.origin.peer;
    return matched;
}

void rs_message_received(struct rs_mpi_call call, const struct rs_posted *matched,
                         const MPI_Request *request)
{
    if (request)
        rs_request_copy((rs_word)*request, matched);
    if (!matched->started)
        return;
    struct rs_route route = *call.route;
    route.origin = matched->origin;
    call.route = &route;
    rs_count_on_comm(&call);
    if (request)
        return;
    rs_credit(&call, RS_RECEIVED, matched->bytes);
    rs_notify_transfer(route.origin.thread, &matched->transfer);
}

void rs_message_failed(const struct rs_posted *matched, const MPI_Message *message)
{
    if (matched->started && (rs_word)*message == matched->handle)
        rs_request_copy(matched->handle, matched);
}

void rs_accessed(struct rs_mpi_call call, MPI_Count put_count, MPI_Datatype put_type,
                 MPI_Count got_count, MPI_Datatype got_type)
{
    const struct rs_origin *origin = &call.route->origin;
    if (call.route->rank == MPI_PROC_NULL)
        return;
    uint64_t put = rs_bytes(&call, put_count, put_type), got = rs_bytes(&call, got_count, got_type);
    call.route->held->accessed += put + got;
    if (put_count != RS_NOTHING)
        rs_credit(&call, RS_SENT, put);
    if (got_count != RS_NOTHING)
        rs_credit(&call, RS_RECEIVED, got);
    if (call.counted)
        rs_pair_count(rs_pair_of(origin->thread, origin->peer, RS_PAIR_RMA), put + got);
    rs_report_message(&call, RS_TRANSFER_ONE_SIDED, origin->peer, 0, put + got, 0);
}

/* The rules of point-to-point and one-sided calls. Sends are credited when they start, and receives
 * when they complete, to the call that started them. */
#ifndef RS_PMPI_P2P_H
#define RS_PMPI_P2P_H

#include "pmpi/awaited.h"
#include "pmpi/status.h"

/* MPICH does not fill in the status of MPI_Isendrecv. */
#ifdef RS_OPEN_MPI_STATUS
#define RS_SENDRECV_STATUS 0
#else
#define RS_SENDRECV_STATUS RS_STATUS_IS_STALE
#endif

RS_INLINE bool rs_is_nobody(const struct rs_mpi_call *call, int rank)
{
    return !call->is_short && RS_UNLIKELY(rank == MPI_PROC_NULL);
}

/* Describes the thread's next message, for observers. */
RS_INLINE struct rs_transfer rs_message(const struct rs_mpi_call *call, enum rs_transfer_kind kind,
                                        int32_t peer, int tag, uint64_t bytes, unsigned flags)
{
    const struct rs_origin *origin = &call->route->origin;
    return (struct rs_transfer){.kind = kind,
                                .synchronous = flags & RS_SYNCHRONOUS,
                                .wildcard = kind != RS_TRANSFER_SEND && origin->peer == RS_PEER_ANY,
                                .peer = peer,
                                .tag = tag,
                                .comm = rs_comm_of(call)->id,
                                .bytes = bytes,
                                .order = rs_state_of(origin->thread)->posts++,
                                .posted = call->start};
}

RS_INLINE void rs_report_message(const struct rs_mpi_call *call, enum rs_transfer_kind kind,
                                 int32_t peer, int tag, uint64_t bytes, unsigned flags)
{
    if (rs_reports_transfers(call)) {
        struct rs_transfer message = rs_message(call, kind, peer, tag, bytes, flags);
        rs_notify_transfer(call->route->origin.thread, &message);
    }
}

RS_INLINE void rs_credit_message(const struct rs_mpi_call *call, uint64_t bytes)
{
    rs_credit(call, RS_SENT, bytes);
    if (!call->is_short && RS_LIKELY(call->counted))
        rs_pair_count(call->route->pair, bytes);
}

/* Returns the bytes. */
RS_INLINE uint64_t rs_sent(const struct rs_mpi_call *call, MPI_Count count, MPI_Datatype type,
                           int tag, unsigned flags)
{
    if (rs_is_nobody(call, call->route->dest))
        return 0;
    uint64_t bytes = rs_bytes(call, count, type);
    rs_credit_message(call, bytes);
    rs_report_message(call, RS_TRANSFER_SEND, call->route->dest_peer, tag, bytes, flags);
    return bytes;
}

/* A send may wait for its receiver, unless the message is no larger than this. */
enum { RS_ALWAYS_BUFFERED = 256 };

/* Samples a call that only sent. */
void rs_sample_send(struct rs_mpi_call call, uint64_t bytes);

RS_INLINE void rs_sent_blocking(const struct rs_mpi_call *call, MPI_Count count, MPI_Datatype type,
                                int tag, unsigned flags)
{
    uint64_t bytes = rs_sent(call, count, type, tag, flags);
    if ((bytes > RS_ALWAYS_BUFFERED ||
         (flags & RS_SYNCHRONOUS && call->route->dest != MPI_PROC_NULL)) &&
        rs_wait_sample_is_due(call->route->origin.site))
        rs_sample_send(rs_whole(call), bytes);
}

RS_INLINE int32_t rs_sender(const struct rs_mpi_call *call, const MPI_Status *status)
{
    const struct rs_route *route = call->route;
    return route->origin.peer == RS_PEER_ANY ? rs_held_peer(route->held, status->MPI_SOURCE)
                                             : route->origin.peer;
}

/* Samples a call that may have waited for a sender. */
void rs_sample_receive(struct rs_mpi_call call, const MPI_Status *status, uint64_t sent,
                       uint64_t received);

/* After a blocking receive, whose call may have `sent` bytes as well. */
RS_INLINE void rs_received(const struct rs_mpi_call *call, const MPI_Status *status, uint64_t sent)
{
    if (rs_is_nobody(call, call->route->rank)) {
        if (sent && rs_wait_sample_is_due(call->route->origin.site))
            rs_sample_send(*call, sent);
        return;
    }
    uint64_t bytes = rs_status_bytes(status);
    rs_credit(call, RS_RECEIVED, bytes);
    if (rs_wait_sample_is_due(call->route->origin.site))
        rs_sample_receive(rs_whole(call), status, sent, bytes);
    if (rs_reports_transfers(call))
        rs_report_message(call, RS_TRANSFER_RECEIVE, rs_sender(call, status), status->MPI_TAG,
                          bytes, 0);
}

RS_INLINE void rs_send_posted(const struct rs_mpi_call *call, MPI_Count count, MPI_Datatype type,
                              int tag, unsigned flags, MPI_Request handle)
{
    if (rs_is_nobody(call, call->route->dest)) {
        rs_request_forget((rs_word)handle);
        return;
    }
    uint64_t bytes = rs_bytes(call, count, type);
    if (!(flags & RS_PERSISTENT))
        rs_credit_message(call, bytes);
    struct rs_posted *request =
        rs_request_new(call, (rs_word)handle, RS_REQUEST_SEND | flags, bytes);
    if (flags & RS_PERSISTENT || rs_reports_transfers(call)) {
        struct rs_transfer message =
            rs_message(call, RS_TRANSFER_SEND, call->route->dest_peer, tag, bytes, flags);
        message.pending = true;
        request->transfer = message;
        if (!(flags & RS_PERSISTENT))
            rs_notify_transfer(call->route->origin.thread, &message);
    }
}

RS_INLINE void rs_receive_posted(const struct rs_mpi_call *call, MPI_Count count, MPI_Datatype type,
                                 int tag, unsigned flags, MPI_Request handle)
{
    if (rs_is_nobody(call, call->route->rank)) {
        rs_request_forget((rs_word)handle);
        return;
    }
    struct rs_posted *request = rs_request_new(call, (rs_word)handle, RS_REQUEST_RECEIVE | flags,
                                               rs_bytes(call, count, type));
    int32_t peer = call->route->origin.peer;
    if (!call->is_short && RS_UNLIKELY(peer == RS_PEER_ANY) && !rs_comm_of(call)->has_world_ranks) {
        request->origin.kind |= RS_HOLDS_COMM;
        rs_comm_hold(request->comm = rs_comm_of(call));
    }
    if (flags & RS_PERSISTENT || rs_reports_transfers(call))
        request->transfer = rs_message(call, RS_TRANSFER_RECEIVE, peer, tag, 0, 0);
}

/* A receive on a GPU's stream, whose end is never seen. */
void rs_receive_enqueued(struct rs_mpi_call call, MPI_Count count, MPI_Datatype type);

/* A blocking probe found a message. `message` is NULL unless it also took it for a later receive.
 */
void rs_probed(struct rs_mpi_call call, const MPI_Status *status, const MPI_Message *message);

/* A poll found one. Its route has no handle, so that polls in vain need not look one up. */
void rs_poll_probed(struct rs_mpi_call call, MPI_Comm comm, int source, const MPI_Status *status,
                    const MPI_Message *message);

/* Before MPI_Mrecv or MPI_Imrecv uses a message up: what was matched. */
struct rs_posted rs_take_message(const struct rs_mpi_call *call, const MPI_Message *message);

/* `request` is NULL for MPI_Mrecv. */
void rs_message_received(struct rs_mpi_call call, const struct rs_posted *matched,
                         const MPI_Request *request);

/* A call that MPI refused leaves the message for another. */
void rs_message_failed(const struct rs_posted *matched, const MPI_Message *message);

/* A one-sided call. In a direction in which it moves nothing, not even an empty message, the count
 * is RS_NOTHING. */
enum { RS_NOTHING = -1 };
void rs_accessed(struct rs_mpi_call call, MPI_Count put_count, MPI_Datatype put_type,
                 MPI_Count got_count, MPI_Datatype got_type);

#endif

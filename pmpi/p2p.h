/* The rules of point-to-point calls. Sends are credited when they start, and receives when they
 * complete, to the call that started them. Each of these follows rs_on and a success. */
#ifndef RS_PMPI_P2P_H
#define RS_PMPI_P2P_H

#include "pmpi/request.h"
#include "pmpi/status.h"

/* MPICH does not fill in the status of MPI_Isendrecv. */
#ifdef RS_OPEN_MPI_STATUS
#define RS_SENDRECV_STATUS 0
#else
#define RS_SENDRECV_STATUS RS_STATUS_IS_STALE
#endif

/* A site remembers no such destination, so a repeated call has none. */
RS_INLINE bool rs_sends_nothing(const struct rs_mpi_call *call, int dest)
{
    return !rs_is_repeated(call) && RS_UNLIKELY(dest == MPI_PROC_NULL);
}

/* Returns the destination's world rank. */
RS_INLINE int32_t rs_credit_message(const struct rs_mpi_call *call, int dest, uint64_t bytes)
{
    const struct rs_memo *memo = rs_is_repeated(call)
                                     ? rs_memo_of(call->site)
                                     : rs_memo_dest(call->thread, call->site, dest);
    struct rs_pair_row *pair = memo->pair;
    pair->messages++;
    pair->bytes += bytes;
    rs_credit_sent(call, call->use, bytes);
    return memo->dest_peer;
}

/* Tells observers of a blocking call's message. */
RS_INLINE void rs_notify_message(const struct rs_mpi_call *call, enum rs_transfer_kind kind,
                                 int32_t peer, int tag, uint64_t bytes, unsigned flags)
{
    if (rs_reports_transfers(call))
        rs_notify_transfer(
            call->thread,
            &(struct rs_transfer){.kind = kind,
                                  .synchronous = flags & RS_SYNCHRONOUS,
                                  .wildcard = call->peer == RS_PEER_ANY && kind != RS_TRANSFER_SEND,
                                  .peer = peer,
                                  .tag = tag,
                                  .comm = call->view->comm->id,
                                  .bytes = bytes,
                                  .order = rs_state_of(call->thread)->posts++,
                                  .posted = call->start});
}

/* Tells observers that a send or collective has started, or is done. */
RS_INLINE void rs_notify_request(struct rs_thread *thread, const struct rs_request *request,
                                 bool starting)
{
    struct rs_transfer transfer = {.pending = starting,
                                   .synchronous = request->flags & RS_SYNCHRONOUS,
                                   .peer = request->peer,
                                   .comm = request->comm,
                                   .bytes = request->bytes,
                                   .order = request->order,
                                   .posted = request->posted};
    if (request->kind == RS_REQUEST_SEND) {
        transfer.kind = starting ? RS_TRANSFER_SEND : RS_TRANSFER_SEND_DONE;
        transfer.tag = request->tag;
    } else {
        transfer.kind = starting ? RS_TRANSFER_COLLECTIVE : RS_TRANSFER_COLLECTIVE_DONE;
        transfer.members = request->tag;
        transfer.bytes += request->bytes_received;
    }
    rs_notify_transfer(thread, &transfer);
}

/* Returns the bytes. */
RS_INLINE uint64_t rs_sent(const struct rs_mpi_call *call, MPI_Count count, MPI_Datatype type,
                           int dest, int tag, unsigned flags)
{
    if (rs_sends_nothing(call, dest))
        return 0;
    uint64_t bytes = rs_call_bytes(call, count, type);
    int32_t peer = rs_credit_message(call, dest, bytes);
    rs_notify_message(call, RS_TRANSFER_SEND, peer, tag, bytes, flags);
    return bytes;
}

/* A call that only sends may wait for its receiver, unless the message is small enough to buffer.
 */
RS_INLINE void rs_sent_blocking(const struct rs_mpi_call *call, MPI_Count count, MPI_Datatype type,
                                int tag, unsigned flags)
{
    enum { ALWAYS_BUFFERED = 256 };
    rs_count_on_comm(call);
    uint64_t bytes = rs_sent(call, count, type, call->rank, tag, flags);
    if (bytes > ALWAYS_BUFFERED || (flags & RS_SYNCHRONOUS && call->rank != MPI_PROC_NULL))
        rs_wait_sample_message(call, call->peer, bytes);
}

RS_INLINE int32_t rs_sender(const struct rs_mpi_call *call, const MPI_Status *status)
{
    return RS_UNLIKELY(call->peer == RS_PEER_ANY) ? rs_view_peer(call->view, status->MPI_SOURCE)
                                                  : call->peer;
}

RS_INLINE void rs_received(const struct rs_mpi_call *call, const MPI_Status *status)
{
    if (RS_UNLIKELY(call->rank == MPI_PROC_NULL))
        return;
    uint64_t bytes = rs_status_bytes(status);
    int32_t sender = rs_sender(call, status);
    rs_credit_received(call, call->use, bytes);
    rs_wait_sample_message(call, sender, bytes);
    rs_notify_message(call, RS_TRANSFER_RECEIVE, sender, status->MPI_TAG, bytes, 0);
}

RS_INLINE void rs_sync_receive(const struct rs_mpi_call *call, int source, int tag, MPI_Comm comm)
{
    if (!rs_is_repeated(call) && RS_UNLIKELY(rs_sync) && call->counted && call->view)
        rs_sync->receive(source, tag, comm);
}

RS_INLINE void rs_note_envelope(const struct rs_mpi_call *call, struct rs_request *request, int tag)
{
    request->tag = tag;
    request->comm = call->view->comm->id;
    request->order = rs_state_of(call->thread)->posts++;
    request->posted = call->start;
}

/* Observers hear of a start from the call's own copy, as threads may share the slot. */
RS_INLINE void rs_copy_envelope(struct rs_request *slot, const struct rs_request *own)
{
    slot->tag = own->tag;
    slot->comm = own->comm;
    slot->order = own->order;
    slot->posted = own->posted;
}

RS_INLINE void rs_send_posted(const struct rs_mpi_call *call, MPI_Count count, MPI_Datatype type,
                              int tag, unsigned flags, MPI_Request handle)
{
    if (rs_sends_nothing(call, call->rank)) {
        rs_request_forget((rs_word)handle);
        return;
    }
    uint64_t bytes = rs_call_bytes(call, count, type);
    struct rs_request *request =
        rs_request_new(call, (rs_word)handle, RS_REQUEST_SEND, flags, bytes);
    if (flags & RS_PERSISTENT) {
        rs_note_envelope(call, request, tag);
        return;
    }
    rs_credit_message(call, call->rank, bytes);
    if (rs_reports_transfers(call)) {
        struct rs_request own = {
            .kind = RS_REQUEST_SEND, .flags = (uint8_t)flags, .peer = call->peer, .bytes = bytes};
        rs_note_envelope(call, &own, tag);
        rs_copy_envelope(request, &own);
        rs_notify_request(call->thread, &own, true);
    }
}

RS_INLINE void rs_receive_posted(const struct rs_mpi_call *call, MPI_Count count, MPI_Datatype type,
                                 int tag, unsigned flags, MPI_Request handle)
{
    if (RS_UNLIKELY(call->rank == MPI_PROC_NULL)) {
        rs_request_forget((rs_word)handle);
        return;
    }
    struct rs_request *request = rs_request_new(call, (rs_word)handle, RS_REQUEST_RECEIVE, flags,
                                                rs_call_bytes(call, count, type));
    if (RS_UNLIKELY(call->peer == RS_PEER_ANY) && !call->view->has_world_ranks) {
        request->held = call->view->comm;
        rs_comm_hold(request->held);
    }
    if (flags & RS_PERSISTENT || rs_reports_transfers(call))
        rs_note_envelope(call, request, tag);
}

/* A receive on a GPU's stream, whose end is never seen. */
void rs_receive_enqueued(const struct rs_mpi_call *call, MPI_Count count, MPI_Datatype type);

/* A blocking probe found a message. */
void rs_probed(const struct rs_mpi_call *call, const MPI_Status *status);

/* A poll found one. It needs no rs_on. `message` is NULL unless it was also matched. */
void rs_poll_probed(struct rs_thread *thread, struct rs_site *site, MPI_Comm comm, int source,
                    const MPI_Status *status, const MPI_Message *message);

/* MPI_Mprobe took a message for a later receive. */
void rs_matched(const struct rs_mpi_call *call, const MPI_Status *status, MPI_Message message);

/* Before MPI_Mrecv or MPI_Imrecv uses a message up: what was matched. */
struct rs_request rs_take_message(struct rs_mpi_call *call, const MPI_Message *message);
void rs_message_received(const struct rs_mpi_call *call, const struct rs_request *matched);
void rs_message_posted(const struct rs_mpi_call *call, const struct rs_request *matched,
                       MPI_Request handle);

/* A call that MPI refused leaves the message for another. */
void rs_message_failed(const struct rs_request *matched, const MPI_Message *message);

#endif

/* What a completed request adds to the record, and to the wait that completed it. */
#ifndef RS_PMPI_OUTCOME_H
#define RS_PMPI_OUTCOME_H

#include "pmpi/p2p.h"

/* What a wait is held to have waited for: a collective, else its receives. */
struct rs_outcome {
    struct rs_comm_use_row *use; /* NULL if it completed nothing of this thread's */
    bool received;
    int32_t peer, members;
    uint64_t bytes, largest;
    uint64_t comm, number;
};

RS_INLINE void rs_notify_arrival(struct rs_thread *thread, const struct rs_request *request,
                                 int32_t sender, int tag, uint64_t bytes)
{
    rs_notify_transfer(thread, &(struct rs_transfer){.kind = RS_TRANSFER_RECEIVE,
                                                     .wildcard = request->peer == RS_PEER_ANY,
                                                     .peer = sender,
                                                     .tag = tag,
                                                     .comm = request->comm,
                                                     .bytes = bytes,
                                                     .order = request->order,
                                                     .posted = request->posted});
}

RS_INLINE void rs_note_arrival(struct rs_outcome *outcome, int32_t sender, uint64_t bytes)
{
    if (RS_UNLIKELY(outcome->members))
        return;
    if (bytes >= outcome->largest) {
        outcome->largest = bytes;
        outcome->peer = sender;
    }
    outcome->received = true;
    outcome->bytes += bytes;
}

/* `request` is the slot or an earlier copy of it. A slot that has been reused is left alone. */
RS_INLINE void rs_request_deactivate(struct rs_request *slot, const struct rs_request *request)
{
    uint32_t state = request->state;
    if (slot == request)
        __atomic_store_n(&slot->state, state + 1, __ATOMIC_RELAXED);
    else
        __atomic_compare_exchange_n(&slot->state, &state, state + 1, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED);
}

/* Completes an ordinary send or receive of this thread's. For any other, it does nothing and is
 * false. It calls nothing unless `observed`. */
RS_INLINE bool rs_complete_plainly(struct rs_thread *thread, struct rs_request *slot,
                                   const struct rs_request *request, const MPI_Status *status,
                                   struct rs_outcome *outcome, bool observed)
{
    if (RS_UNLIKELY(request->thread != thread) || RS_UNLIKELY(request->cancelling))
        return false;
    if (request->kind == RS_REQUEST_SEND) {
        if (observed)
            rs_notify_request(thread, request, false);
    } else {
        if (RS_UNLIKELY(request->kind != RS_REQUEST_RECEIVE || request->flags > RS_PERSISTENT ||
                        request->held || request->site->muted || rs_status_cancelled(status)))
            return false;
        uint64_t bytes = rs_status_bytes(status);
        if (RS_UNLIKELY(bytes > request->bytes))
            return false;
        int32_t sender = request->peer == RS_PEER_ANY ? status->MPI_SOURCE : request->peer;
        rs_site_received(thread, request->site, bytes);
        request->use->bytes_recv += bytes;
        rs_note_arrival(outcome, sender, bytes);
        if (observed)
            rs_notify_arrival(thread, request, sender, status->MPI_TAG, bytes);
    }
    outcome->use = request->use;
    rs_request_deactivate(slot, request);
    return true;
}

/* Offers a blocking wait as a sample, and adds its time to the communicator that it waited on. */
RS_INLINE void rs_account_wait(const struct rs_mpi_call *call, const struct rs_outcome *outcome)
{
    if (RS_UNLIKELY(!call->counted))
        return;
    if (RS_LIKELY(outcome->use))
        outcome->use->ticks += call->end - call->start;
    if (RS_UNLIKELY(outcome->members))
        rs_wait_sample_collective(call, outcome->comm, outcome->number, outcome->members,
                                  outcome->peer, outcome->bytes);
    else if (outcome->received)
        rs_wait_sample_message(call, outcome->peer, outcome->bytes);
}

#endif

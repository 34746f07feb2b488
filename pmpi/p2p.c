#include "pmpi/p2p.h"

#include "pmpi/outcome.h"

void rs_receive_enqueued(const struct rs_mpi_call *call, MPI_Count count, MPI_Datatype type)
{
    rs_count_on_comm(call);
    if (call->rank == MPI_PROC_NULL)
        return;
    rs_credit_received(call, call->use, rs_bytes(call, count, type));
    rs_mark_estimated(call->site);
}

void rs_probed(const struct rs_mpi_call *call, const MPI_Status *status)
{
    if (call->rank == MPI_PROC_NULL)
        return;
    int32_t sender = rs_sender(call, status);
    /* A probe waits for the envelope alone, whatever the size. */
    if (call->site->function->category != RS_CATEGORY_POLL)
        rs_wait_sample_message(call, sender, 0);
    rs_notify_message(call, RS_TRANSFER_PROBE, sender, status->MPI_TAG, rs_status_bytes(status), 0);
}

void rs_matched(const struct rs_mpi_call *call, const MPI_Status *status, MPI_Message message)
{
    if (call->rank == MPI_PROC_NULL)
        return;
    rs_probed(call, status);
    struct rs_request *matched =
        rs_request_new(call, (rs_word)message, RS_REQUEST_RECEIVE, 0, rs_status_bytes(status));
    matched->peer = rs_sender(call, status);
    rs_note_envelope(call, matched, status->MPI_TAG);
}

void rs_poll_probed(struct rs_thread *thread, struct rs_site *site, MPI_Comm comm, int source,
                    const MPI_Status *status, const MPI_Message *message)
{
    if (!message && !rs_observed.transfers)
        return;
    bool timed = rs_observed.calls && !site->muted;
    struct rs_mpi_call call = {
        .thread = thread, .site = site, .start = timed ? thread->row->call_start : rs_ticks()};
    rs_on(&call, RS_COMM_HANDLE, (rs_word)comm, source);
    rs_mpi_settle(&call);
    if (message)
        rs_matched(&call, status, *message);
    else
        rs_probed(&call, status);
}

struct rs_request rs_take_message(struct rs_mpi_call *call, const MPI_Message *message)
{
    struct rs_request *slot = message ? rs_request_find((rs_word)*message) : NULL;
    if (!slot || *message == MPI_MESSAGE_NO_PROC || !rs_request_is_active(slot))
        return (struct rs_request){.kind = RS_REQUEST_OTHER};
    struct rs_request matched = *slot;
    rs_request_forget((rs_word)*message);
    if (matched.thread != call->thread)
        matched.use = rs_use_row(call->thread, matched.use->comm);
    matched.thread = call->thread;
    matched.site = call->site;
    call->peer = matched.peer;
    return matched;
}

static void count_on_comm(const struct rs_mpi_call *call, struct rs_comm_use_row *use)
{
    if (call->counted) {
        use->count++;
        use->ticks += rs_elapsed(call->start, call->end);
    }
}

void rs_message_received(const struct rs_mpi_call *call, const struct rs_request *matched)
{
    if (matched->kind != RS_REQUEST_RECEIVE)
        return;
    count_on_comm(call, matched->use);
    rs_credit_received(call, matched->use, matched->bytes);
    if (rs_observed.transfers)
        rs_notify_arrival(call->thread, matched, matched->peer, matched->tag, matched->bytes);
}

void rs_message_posted(const struct rs_mpi_call *call, const struct rs_request *matched,
                       MPI_Request handle)
{
    if (matched->kind != RS_REQUEST_RECEIVE) {
        rs_request_forget((rs_word)handle);
        return;
    }
    count_on_comm(call, matched->use);
    rs_request_set_active(rs_request_copy((rs_word)handle, matched), true);
}

void rs_message_failed(const struct rs_request *matched, const MPI_Message *message)
{
    if (matched->kind == RS_REQUEST_RECEIVE && (rs_word)*message == matched->handle)
        rs_request_set_active(rs_request_copy(matched->handle, matched), true);
}

#include "pmpi/completion.h"

#include "core/slow.h"
#include "pmpi/awaited.h"
#include "pmpi/collective.h"
#include "pmpi/file.h"

/* What a call has completed. */
struct outcome {
    struct rs_comm_use_row *use;        /* NULL if nothing of this thread's */
    const struct rs_posted *last;       /* the watch's */
    const struct rs_posted *collective; /* or NULL */
    struct rs_wait_sample sample;
    bool has_messages, has_files;
};

static unsigned kind_of(const struct rs_posted *request)
{
    return request->origin.kind & RS_REQUEST_KINDS;
}

/* The sample names the last to complete, or else a sender, or else a receiver. */
RS_INLINE void note_message(struct outcome *outcome, const struct rs_posted *request, int32_t peer,
                            uint64_t bytes)
{
    struct rs_wait_sample *sample = &outcome->sample;
    bool is_receive = kind_of(request) == RS_REQUEST_RECEIVE;
    sample->bytes += bytes;
    sample->among_others |= outcome->has_messages && !outcome->last && peer != sample->peer;
    if (outcome->last ? request == outcome->last : is_receive || !outcome->has_messages) {
        sample->peer = peer;
        sample->awaits = is_receive ? RS_AWAITS_USUAL : RS_AWAITS_RECEIVER;
    }
    outcome->has_messages = true;
}

/* Of several, every member should pick the same, whatever their order in the array. */
static void note_collective(struct outcome *outcome, const struct rs_posted *request)
{
    const struct rs_posted *other = outcome->collective;
    outcome->sample.among_others |= other && other->transfer.comm != request->transfer.comm;
    if (!other || request->transfer.order > other->transfer.order)
        outcome->collective = request;
}

static void offer(const struct rs_mpi_call *call, const struct outcome *outcome)
{
    struct rs_wait_sample sample = outcome->sample;
    if (outcome->collective) {
        sample.awaits = outcome->has_files ? RS_AWAITS_FILE : RS_AWAITS_USUAL;
        sample.among_others |= outcome->has_messages;
        rs_offer_collective(call, outcome->collective, sample);
        return;
    }
    if (outcome->has_files)
        sample.awaits = outcome->has_messages ? RS_AWAITS_UNKNOWN : RS_AWAITS_NOBODY;
    else if (!outcome->has_messages)
        sample.awaits = RS_AWAITS_UNKNOWN;
    rs_offer(call, sample);
}

RS_INLINE void complete_receive(struct rs_thread *thread, const struct rs_posted *request,
                                const MPI_Status *status, struct outcome *outcome)
{
    const struct rs_origin *origin = &request->origin;
    bool trusted = !(origin->kind & (RS_STATUS_IS_STALE | RS_SIZE_IS_POSTED));
    if (trusted && rs_status_cancelled(status))
        return;
    uint64_t bytes = trusted ? rs_status_bytes(status) : request->bytes;
    if (bytes > request->bytes) /* truncated, which Open MPI does not always report */
        return;
    int32_t sender = origin->peer == RS_PEER_ANY && trusted ? status->MPI_SOURCE : origin->peer;
    if (origin->kind & RS_HOLDS_COMM && trusted)
        sender = rs_held_peer(rs_held_by_request(thread, request->comm), sender);
    if (origin->kind & RS_STATUS_IS_STALE)
        rs_site_mark(origin->site, RS_CALL_BYTES_ESTIMATED);
    if (!(origin->kind & RS_MUTED) && origin->thread == thread) {
        rs_site_credit(thread, origin->site, RS_RECEIVED, bytes);
        origin->use->bytes_recv += bytes;
    } else if (!(origin->kind & RS_MUTED)) {
        rs_site_received_elsewhere(thread, origin->site, bytes);
        __atomic_fetch_add(&origin->use->bytes_recv_elsewhere, bytes, __ATOMIC_RELAXED);
    }
    note_message(outcome, request, sender, bytes);
    if (rs_observed.transfer) {
        struct rs_transfer message = request->transfer;
        message.peer = sender;
        message.tag = trusted ? status->MPI_TAG : message.tag;
        message.bytes = bytes;
        rs_notify_transfer(thread, &message);
    }
}

/* For a send or collective. Only the thread that credited it may write to its rows. A short wrapper
 * has credited another row, but the reader sums them all, modulo 2^64. */
static void take_back(struct rs_thread *thread, const struct rs_posted *request)
{
    const struct rs_origin *origin = &request->origin;
    struct rs_site *site = origin->site;
    if (origin->kind & RS_MUTED)
        return;
    if (origin->thread != thread) {
        rs_site_mark(site, RS_CALL_BYTES_ESTIMATED);
        return;
    }
    bool is_send = (origin->kind & RS_REQUEST_KINDS) == RS_REQUEST_SEND;
    uint64_t sent = request->bytes, received = is_send ? 0 : request->transfer.bytes - sent;
    site->row->bytes_sent -= sent;
    site->row->bytes_recv -= received;
    site->sizes->sent[rs_size_bucket(sent)] -= is_send || sent;
    site->sizes->received[rs_size_bucket(received)] -= received > 0;
    origin->use->bytes_sent -= sent;
    origin->use->bytes_recv -= received;
    if (is_send) {
        struct rs_pair_row *pair = rs_pair_of(thread, origin->peer, RS_PAIR_P2P);
        pair->messages--;
        pair->bytes -= sent;
    }
}

RS_INLINE void report_done(struct rs_thread *thread, const struct rs_posted *request,
                           enum rs_transfer_kind kind)
{
    if (rs_observed.transfer) {
        struct rs_transfer done = request->transfer;
        done.kind = kind;
        done.pending = false;
        rs_notify_transfer(thread, &done);
    }
}

RS_INLINE void retire(struct rs_posted *request)
{
    if ((request->origin.kind & (RS_PERSISTENT | RS_HOLDS_COMM)) == RS_HOLDS_COMM)
        rs_comm_release(request->comm);
    request->started = 0;
}

/* For an active request. Another thread may have forgotten a shared handle meanwhile. */
RS_INLINE void complete(struct rs_thread *thread, struct rs_posted *request,
                        const MPI_Status *status, struct outcome *outcome)
{
    unsigned flags = request->origin.kind, kind = flags & RS_REQUEST_KINDS;
    if (request->origin.thread == thread)
        outcome->use = request->origin.use;
    if (kind == RS_REQUEST_SEND) {
        if (flags & RS_CANCELLING && rs_status_cancelled(status))
            take_back(thread, request);
        else
            report_done(thread, request, RS_TRANSFER_SEND_DONE);
        note_message(outcome, request, request->origin.peer, request->bytes);
    } else if (kind == RS_REQUEST_RECEIVE) {
        complete_receive(thread, request, status, outcome);
    } else if (kind == RS_REQUEST_COLLECTIVE) {
        note_collective(outcome, request);
        report_done(thread, request, RS_TRANSFER_COLLECTIVE_DONE);
    } else if (kind != RS_REQUEST_OTHER) {
        rs_file_completed(thread, request, status);
        outcome->has_files = true;
        if (request->transfer.members > 1)
            note_collective(outcome, request);
    }
    retire(request);
}

RS_INLINE void complete_some(const struct rs_mpi_call *call, int count, const int *indices,
                             const MPI_Status *statuses, struct outcome *outcome)
{
    struct rs_thread *thread = call->route->origin.thread;
    struct rs_watch *watch = call->route->watch;
    outcome->sample.peer = RS_PEER_NONE;
    outcome->last = watch->last;
    watch->last = NULL;
    for (unsigned at = 0; (int)at < count && at < watch->count; at++) {
        unsigned index = indices ? (unsigned)indices[at] : at;
        if (index < watch->count && watch->requests[index]->started)
            complete(thread, watch->requests[index], &statuses[at], outcome);
    }
    if (!call->counted)
        return;
    if (outcome->use && !(call->route->function->flags & RS_POLLS))
        outcome->use->ticks += call->ticks;
    offer(call, outcome);
}

void rs_completed(struct rs_mpi_call call, int count, const int *indices,
                  const MPI_Status *statuses)
{
    complete_some(&call, count, indices, statuses, &(struct outcome){0});
}

static void fail(const struct rs_route *route, unsigned index)
{
    struct rs_posted *request = route->watch->requests[index];
    unsigned kind = request->origin.kind & RS_REQUEST_KINDS;
    if (!request->started)
        return;
    if (kind == RS_REQUEST_SEND || kind == RS_REQUEST_COLLECTIVE)
        take_back(route->origin.thread, request);
    retire(request);
}

int rs_completed_all(struct rs_mpi_call call, MPI_Request *handles, const MPI_Status *statuses,
                     struct rs_comm_use_row *use)
{
    const struct rs_watch *watch = call.route->watch;
    bool failed = false;
#ifdef RS_OPEN_MPI_STATUS
    /* Its MPI_Waitall and MPI_Testall succeed although a persistent request has failed. */
    for (unsigned index = 0; index < watch->count; index++)
        if (RS_UNLIKELY(watch->requests[index]->origin.kind & RS_PERSISTENT) &&
            call.route->function->flags & RS_HAS_STATUSES && statuses[index].MPI_ERROR) {
            fail(call.route, index);
            failed = true;
        }
#endif
    struct outcome outcome = {.use = use};
    complete_some(&call, (int)watch->count, NULL, statuses, &outcome);
    if (RS_LIKELY(!failed) || !handles || statuses != watch->statuses)
        return MPI_SUCCESS;
    /* MPI_Waitall does report that to a program that passes no statuses. It calls this, which frees
     * the failed requests and runs the handler. That may jump, and the call has been counted. */
    if (call.counted)
        call.route->totals->in_flight = call.route->totals->enclosing;
    int (*report)(int, MPI_Request *, const char *) =
        (int (*)(int, MPI_Request *, const char *))rs_mpi_next("ompi_errhandler_request_invoke");
    return report((int)watch->count, handles, "MPI_Waitall") ? MPI_ERR_IN_STATUS : MPI_SUCCESS;
}

/* A persistent request keeps its handle, so only the index tells that it was the one that failed.
 * `index` is NULL unless the call gives a single one. */
static void fail_without_statuses(const struct rs_route *route, int class,
                                  const MPI_Request *handles, const int *index)
{
    int watched = (int)route->watch->count, failed = -1;
    if (class != MPI_ERR_ARG && class != MPI_ERR_REQUEST && (watched == 1 || index))
        failed = watched == 1 ? 0 : *index;
    for (int at = 0; at < watched; at++)
        if (handles[at] == MPI_REQUEST_NULL || at == failed)
            fail(route, at);
}

void rs_completion_failed(struct rs_mpi_call call, int result, const MPI_Request *handles,
                          const MPI_Status *statuses, const int *count, const int *indices)
{
    int class = result, watched = (int)call.route->watch->count;
    call.route->watch->last = NULL;
    rs_mpi.Error_class(result, &class);
    if (class != MPI_ERR_IN_STATUS || !statuses) {
        fail_without_statuses(call.route, class, handles, count ? NULL : indices);
        return;
    }
    call.counted = false; /* so that it is no sample of a wait */
    for (int at = 0; at < watched && (!count || at < *count); at++) {
        int index = indices ? indices[at] : at, error = statuses[at].MPI_ERROR;
        /* The only one to end has failed, even if Intel MPI's status denies it. */
        if (error == MPI_SUCCESS && !(count && *count == 1))
            rs_completed(call, 1, &index, &statuses[at]);
        else if (index >= 0 && index < watched && error != MPI_ERR_PENDING)
            fail(call.route, index);
    }
}

static void start(const struct rs_mpi_call *call, struct rs_posted *request)
{
    rs_request_take_over(call, request);
    const struct rs_origin *origin = &request->origin;
    unsigned kind = origin->kind & RS_REQUEST_KINDS;
    struct rs_transfer *transfer = &request->transfer;
    request->started = transfer->posted = call->start;
    transfer->order =
        kind == RS_REQUEST_COLLECTIVE ? transfer->order + 1 : rs_state_of(origin->thread)->posts++;
    request->outside_kiloticks = rs_outside_kiloticks(origin->thread);
    origin->use->count += call->counted;
    if (kind == RS_REQUEST_RECEIVE)
        return;
    uint64_t sent = request->bytes, received = transfer->bytes - sent;
    if (call->counted) {
        if (kind == RS_REQUEST_SEND)
            rs_pair_count(rs_pair_of(origin->thread, origin->peer, RS_PAIR_P2P), sent);
        if (kind == RS_REQUEST_SEND || sent)
            rs_site_credit(origin->thread, origin->site, RS_SENT, sent);
        if (received)
            rs_site_credit(origin->thread, origin->site, RS_RECEIVED, received);
        origin->use->bytes_sent += sent;
        origin->use->bytes_recv += received;
    }
    rs_notify_transfer(origin->thread, transfer);
}

void rs_requests_started(struct rs_mpi_call call, const MPI_Request *handles)
{
    const struct rs_watch *watch = call.route->watch;
    for (unsigned index = 0; index < watch->count; index++) {
        /* Open MPI gives a send a new handle if the last one is still under way. */
        struct rs_posted *request = watch->requests[index];
        if (RS_UNLIKELY(request->handle != (rs_word)handles[index]))
            request = rs_request_copy((rs_word)handles[index], request);
        else if (rs_threads_overlap)
            request = watch->copies[index].slot;
        if (request->origin.kind & RS_PERSISTENT)
            start(&call, request);
    }
}

void rs_request_cancelling(const MPI_Request *handle)
{
    struct rs_posted *request = handle ? rs_handle_find(&rs_requests, (rs_word)*handle) : NULL;
    if (request)
        __atomic_fetch_or(&request->origin.kind, RS_CANCELLING, __ATOMIC_RELAXED);
}

/* Nobody will see this request's status, so ask for it now. */
static void complete_unseen(struct rs_thread *thread, struct rs_posted *request)
{
    RS_SLOW_PATH(NULL);
    int done = false;
    MPI_Status status = {0};
    int result = rs_request_peek((MPI_Request)request->handle, &done, &status);
    if (result != MPI_SUCCESS && result != MPI_ERR_PENDING)
        return;
    if (!done && request->origin.kind & RS_CANCELLING) {
        rs_site_mark(request->origin.site, RS_CALL_BYTES_ESTIMATED);
        return;
    }
    request->origin.kind |= done ? 0 : RS_STATUS_IS_STALE;
    complete(thread, request, &status, &(struct outcome){0});
}

void rs_request_freeing(struct rs_mpi_call call, const MPI_Request *handle)
{
    struct rs_posted *request = handle ? rs_handle_find(&rs_requests, (rs_word)*handle) : NULL;
    if (!request)
        return;
    unsigned flags = request->origin.kind, kind = flags & RS_REQUEST_KINDS;
    bool credited =
        kind == RS_REQUEST_COLLECTIVE || (kind == RS_REQUEST_SEND && !(flags & RS_CANCELLING));
    if (request->started && !credited)
        complete_unseen(call.route->origin.thread, request);
    if (flags & RS_HOLDS_COMM && (request->started || flags & RS_PERSISTENT))
        rs_comm_release(request->comm);
    rs_request_forget(request->handle);
}

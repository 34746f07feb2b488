/* Starting, cancelling and freeing requests. */
#include "pmpi/request.h"

#include "core/slow.h"
#include "pmpi/collective.h"
#include "pmpi/completion.h"
#include "pmpi/p2p.h"

atomic_bool rs_persistent_started;

static void start(const struct rs_mpi_call *call, struct rs_request *request)
{
    if (request->thread != call->thread)
        request->use = rs_use_row(call->thread, request->use->comm);
    request->thread = call->thread;
    request->site = call->site;
    request->posted = call->start;
    request->cancelling = false;
    request->use->count += call->counted;
    rs_request_set_active(request, true);

    if (request->kind == RS_REQUEST_COLLECTIVE) {
        request->order++;
        rs_credit_volume(call, request->use,
                         (struct rs_volume){request->bytes, request->bytes_received});
    } else {
        request->order = rs_state_of(call->thread)->posts++;
    }
    if (request->kind == RS_REQUEST_SEND && call->counted) {
        rs_credit_sent(call, request->use, request->bytes);
        rs_pair_count(call->thread, request->peer, RS_PAIR_P2P, request->bytes);
    }
    if (rs_observed.transfers && request->kind != RS_REQUEST_RECEIVE)
        rs_notify_request(call->thread, request, true);
}

/* The slot of a watched request that MPI_Start has given a new handle. */
static struct rs_request *follow(const struct rs_mpi_state *state, int index, MPI_Request handle)
{
    const struct rs_watched *watched = &state->room.watched[index];
    const struct rs_request *old = !rs_threads_overlap ? rs_watched_slot(state, index)
                                   : watched->slot     ? &watched->copy
                                                       : NULL;
    if (old)
        return rs_request_copy((rs_word)handle, old);
    rs_request_forget((rs_word)handle);
    return NULL;
}

struct rs_request *rs_request_copy(rs_word handle, const struct rs_request *request)
{
    struct rs_request *slot = rs_request_slot(handle);
    enum { KEPT = offsetof(struct rs_request, peer) };
    slot->kind = request->kind;
    slot->flags = request->flags;
    slot->cancelling = request->cancelling;
    memcpy((char *)slot + KEPT, (const char *)request + KEPT, sizeof *slot - KEPT);
    return slot;
}

void rs_requests_started(const struct rs_mpi_call *call, int watched, const MPI_Request *handles)
{
    const struct rs_mpi_state *state = rs_state_of(call->thread);
    if (RS_UNLIKELY(!rs_persistent_started))
        rs_persistent_started = true;
    for (int index = 0; index < watched; index++) {
        struct rs_request *request = RS_LIKELY(handles[index] == state->room.handles[index])
                                         ? rs_request_find((rs_word)handles[index])
                                         : follow(state, index, handles[index]);
        if (request && request->flags & RS_PERSISTENT)
            start(call, request);
    }
}

void rs_request_cancelling(const MPI_Request *handle)
{
    struct rs_request *request = handle ? rs_request_find((rs_word)*handle) : NULL;
    if (request)
        __atomic_store_n(&request->cancelling, true, __ATOMIC_RELAXED);
}

/* MPI_Request_get_status, without the error handler that MPICH runs for a request that has failed.
 * MPI_ERR_PENDING if it cannot be asked so. */
static int peek(MPI_Request handle, int *done, MPI_Status *status)
{
#ifdef OPEN_MPI
    return rs_mpi.Request_get_status(handle, done, status);
#else
    if (rs_threads_overlap)
        return MPI_ERR_PENDING;
    const MPI_Comm comms[] = {MPI_COMM_WORLD, MPI_COMM_SELF};
    MPI_Errhandler handlers[RS_COUNT_OF(comms)];
    for (size_t index = 0; index < RS_COUNT_OF(comms); index++) {
        rs_mpi.Comm_get_errhandler(comms[index], &handlers[index]);
        rs_mpi.Comm_set_errhandler(comms[index], MPI_ERRORS_RETURN);
    }
    int result = rs_mpi.Request_get_status(handle, done, status);
    for (size_t index = 0; index < RS_COUNT_OF(comms); index++) {
        rs_mpi.Comm_set_errhandler(comms[index], handlers[index]);
        rs_mpi.Errhandler_free(&handlers[index]);
    }
    return result;
#endif
}

/* Nobody will see this request's status, so ask for it now. */
static void complete_unseen(struct rs_thread *thread, struct rs_request *request,
                            MPI_Request handle)
{
    RS_SLOW_PATH(NULL);
    int done = false;
    MPI_Status status = {0};
    int result = peek(handle, &done, &status);
    if (result != MPI_SUCCESS && result != MPI_ERR_PENDING)
        return;
    if (!done && request->cancelling) {
        rs_mark_estimated(request->site);
        return;
    }
    if (!done)
        request->flags |= RS_STATUS_IS_STALE;
    struct rs_outcome unused = {0};
    rs_complete_slowly(thread, request, request, &status, &unused);
}

void rs_request_freeing(const struct rs_mpi_call *call, const MPI_Request *handle)
{
    struct rs_request *request = handle ? rs_request_find((rs_word)*handle) : NULL;
    if (!request)
        return;
    bool credited = request->kind == RS_REQUEST_COLLECTIVE ||
                    (request->kind == RS_REQUEST_SEND && !request->cancelling);
    if (rs_request_is_active(request) && !credited)
        complete_unseen(call->thread, request, *handle);
    if (rs_request_is_active(request) || request->flags & RS_PERSISTENT)
        rs_comm_release(request->held);
    rs_request_forget((rs_word)*handle);
}

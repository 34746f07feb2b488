/* Starting, cancelling and freeing requests. */
#include "pmpi/request.h"

#include "core/slow.h"
#include "pmpi/collective.h"
#include "pmpi/completion.h"
#include "pmpi/p2p.h"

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

void rs_requests_started(const struct rs_mpi_call *call, int count, const MPI_Request *handles)
{
    for (int index = 0; index < count; index++) {
        struct rs_request *request = rs_request_find((rs_word)handles[index]);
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

/* Nobody will see this request's status, so ask for it now. */
static void complete_unseen(struct rs_thread *thread, struct rs_request *request,
                            MPI_Request handle)
{
    RS_SLOW_PATH(NULL);
    int done = false;
    MPI_Status status = {0};
    if (rs_mpi.Request_get_status(handle, &done, &status) != MPI_SUCCESS)
        return;
    if (!done && (request->cancelling || request->kind == RS_REQUEST_SEND))
        return;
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

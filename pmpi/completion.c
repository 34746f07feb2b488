#include "pmpi/completion.h"

#include "core/arena.h"
#include "core/record.h"
#include "pmpi/file.h"
#include "pmpi/p2p.h"

enum { FIRST_CAPACITY = 16 };

static size_t room_for(size_t count)
{
    return count * (sizeof(struct rs_watched) + sizeof(struct rs_request *) + sizeof(MPI_Status) +
                    sizeof(MPI_Request));
}

bool rs_completion_reserve(struct rs_mpi_state *state, size_t count)
{
    size_t capacity = FIRST_CAPACITY;
    while (capacity < count)
        capacity *= 2;
    struct rs_watched *room = rs_arena_allocate(room_for(capacity));
    if (!room) {
        rs_record_flag(RS_RECORD_DROPPED);
        return false;
    }
    rs_arena_release(state->room.watched, room_for(state->room.capacity));
    state->room.capacity = capacity;
    state->room.watched = room;
    state->room.last_slots = (struct rs_request **)(room + capacity);
    state->room.statuses = (MPI_Status *)(state->room.last_slots + capacity);
    state->room.handles = (MPI_Request *)(state->room.statuses + capacity);
    return true;
}

RS_INLINE void credit_arrival(struct rs_thread *thread, const struct rs_request *request,
                              uint64_t bytes)
{
    if (RS_UNLIKELY(request->site->muted))
        return;
    if (RS_LIKELY(request->thread == thread)) {
        rs_site_received(thread, request->site, bytes);
        request->use->bytes_recv += bytes;
    } else {
        rs_site_received_elsewhere(thread, request->site, bytes);
        __atomic_fetch_add(&request->use->bytes_recv_elsewhere, bytes, __ATOMIC_RELAXED);
    }
}

static void complete_receive(struct rs_thread *thread, const struct rs_request *request,
                             const MPI_Status *status, struct rs_outcome *outcome)
{
    bool stale = request->flags & RS_STATUS_IS_STALE;
    bool trusted = !stale && !(request->flags & RS_SIZE_IS_POSTED);
    if (trusted && rs_status_cancelled(status))
        return;
    uint64_t bytes = trusted ? rs_status_bytes(status) : request->bytes;
    if (bytes > request->bytes) /* truncated, which Open MPI does not always report */
        return;
    int32_t sender = request->peer;
    if (sender == RS_PEER_ANY && trusted)
        sender = request->held
                     ? rs_view_peer(rs_view_of_held(thread, request->held), status->MPI_SOURCE)
                     : status->MPI_SOURCE;
    if (stale)
        rs_mark_estimated(request->site);
    credit_arrival(thread, request, bytes);
    rs_note_arrival(outcome, sender, bytes);
    if (rs_observed.transfers)
        rs_notify_arrival(thread, request, sender, trusted ? status->MPI_TAG : request->tag, bytes);
}

static void take_back_volume(const struct rs_request *request)
{
    struct rs_site *site = request->site;
    site->row->bytes_sent -= request->bytes;
    site->row->bytes_recv -= request->bytes_received;
    site->sizes->sent[rs_size_bucket(request->bytes)] -= request->bytes > 0;
    site->sizes->received[rs_size_bucket(request->bytes_received)] -= request->bytes_received > 0;
    request->use->bytes_recv -= request->bytes_received;
}

/* For a send or collective. Only the thread that credited it may write to its rows. */
static void take_back(struct rs_thread *thread, const struct rs_request *request)
{
    if (request->site->muted)
        return;
    if (request->thread != thread) {
        rs_mark_estimated(request->site);
        return;
    }
    if (request->kind == RS_REQUEST_SEND)
        rs_site_unsend(thread, request->site, request->peer, request->bytes);
    else
        take_back_volume(request);
    request->use->bytes_sent -= request->bytes;
}

static void complete_collective(struct rs_thread *thread, const struct rs_request *request,
                                struct rs_outcome *outcome)
{
    /* Of several, every member should pick the same, whatever their order in the array. */
    if (!outcome->members || request->order > outcome->number) {
        outcome->members = request->tag;
        outcome->peer = request->peer;
        outcome->bytes = request->bytes + request->bytes_received;
        outcome->comm = request->comm;
        outcome->number = request->order;
    }
    if (rs_observed.transfers)
        rs_notify_request(thread, request, false);
}

static void retire(struct rs_request *slot, const struct rs_request *request)
{
    if (!(request->flags & RS_PERSISTENT))
        rs_comm_release(request->held);
    rs_request_deactivate(slot, request);
}

void rs_complete_slowly(struct rs_thread *thread, struct rs_request *slot,
                        const struct rs_request *request, const MPI_Status *status,
                        struct rs_outcome *outcome)
{
    switch (request->kind) {
    case RS_REQUEST_SEND:
        if (request->cancelling && rs_status_cancelled(status))
            take_back(thread, request);
        else if (rs_observed.transfers)
            rs_notify_request(thread, request, false);
        break;
    case RS_REQUEST_RECEIVE:
        complete_receive(thread, request, status, outcome);
        break;
    case RS_REQUEST_COLLECTIVE:
        complete_collective(thread, request, outcome);
        break;
    case RS_REQUEST_READ:
    case RS_REQUEST_WRITE:
        if (request->flags & RS_STATUS_IS_STALE)
            rs_mark_estimated(request->site);
        rs_file_completed(thread, request, request->flags & RS_STATUS_IS_STALE ? NULL : status);
        break;
    default: /* another thread forgot a shared handle while it was being filled */
        break;
    }
    retire(slot, request);
}

/* Returns the slot of a watched request that was active, with its contents at the time. */
RS_INLINE struct rs_request *watched_at(const struct rs_mpi_state *state, int index,
                                        const struct rs_request **request)
{
    if (rs_threads_overlap) {
        *request = &state->room.watched[index].copy;
        return state->room.watched[index].slot;
    }
    struct rs_request *slot = rs_watched_slot(state, index);
    *request = slot;
    return slot && rs_request_is_active(slot) ? slot : NULL;
}

RS_INLINE void complete(struct rs_thread *thread, int index, const MPI_Status *status,
                        struct rs_outcome *outcome)
{
    const struct rs_request *request;
    struct rs_request *slot = watched_at(rs_state_of(thread), index, &request);
    if (!slot || RS_LIKELY(rs_complete_plainly(thread, slot, request, status, outcome,
                                               rs_observed.transfers)))
        return;
    if (request->thread == thread)
        outcome->use = request->use;
    rs_complete_slowly(thread, slot, request, status, outcome);
}

static void complete_all(struct rs_thread *thread, int first, int watched,
                         const MPI_Status *statuses, struct rs_outcome *outcome)
{
    for (int index = first; index < watched; index++)
        complete(thread, index, &statuses[index], outcome);
}

static void complete_some(struct rs_thread *thread, int watched, int count, const int *indices,
                          const MPI_Status *statuses, struct rs_outcome *outcome)
{
    for (int index = 0; index < count && index < watched; index++)
        if (indices[index] >= 0 && indices[index] < watched)
            complete(thread, indices[index], &statuses[index], outcome);
}

void rs_waited_from(const struct rs_mpi_call *call, int first, int watched,
                    const MPI_Status *statuses, struct rs_outcome *outcome)
{
    complete_all(call->thread, first, watched, statuses, outcome);
    rs_account_wait(call, outcome);
}

void rs_tested_all(struct rs_thread *thread, int watched, const MPI_Status *statuses)
{
    complete_all(thread, 0, watched, statuses, &(struct rs_outcome){0});
}

void rs_waited_some(const struct rs_mpi_call *call, int watched, int count, const int *indices,
                    const MPI_Status *statuses)
{
    struct rs_outcome outcome = {0};
    complete_some(call->thread, watched, count, indices, statuses, &outcome);
    rs_account_wait(call, &outcome);
}

void rs_tested_some(struct rs_thread *thread, int watched, int count, const int *indices,
                    const MPI_Status *statuses)
{
    complete_some(thread, watched, count, indices, statuses, &(struct rs_outcome){0});
}

static void fail(struct rs_thread *thread, int index)
{
    const struct rs_request *request;
    struct rs_request *slot = watched_at(rs_state_of(thread), index, &request);
    if (!slot)
        return;
    if (request->kind == RS_REQUEST_SEND || request->kind == RS_REQUEST_COLLECTIVE)
        take_back(thread, request);
    retire(slot, request);
    rs_state_of(thread)->room.watched[index].slot = NULL;
}

bool rs_fail_unreported(struct rs_thread *thread, int watched, const MPI_Status *statuses)
{
    bool found = false;
    for (int index = 0; index < watched; index++)
        if (RS_UNLIKELY(statuses[index].MPI_ERROR != MPI_SUCCESS)) {
            fail(thread, index);
            found = true;
        }
    return found;
}

int rs_report_waitall_failure(int count, MPI_Request *handles)
{
    /* What Open MPI's own MPI_Waitall calls: it frees the failed requests and runs the handler. */
    int (*report)(int, MPI_Request *, const char *) =
        (int (*)(int, MPI_Request *, const char *))rs_mpi_next("ompi_errhandler_request_invoke");
    return report(count, handles, "MPI_Waitall") == MPI_SUCCESS ? MPI_SUCCESS : MPI_ERR_IN_STATUS;
}

void rs_completion_abandoned(struct rs_thread *thread)
{
    const struct rs_mpi_state *state = rs_state_of(thread);
    for (int index = 0; index < state->room.count; index++) {
        const struct rs_request *request;
        if (watched_at(state, index, &request) && request->kind != RS_REQUEST_OTHER)
            rs_mark_estimated(request->site);
    }
}

/* A persistent request keeps its handle, so only the index tells that it was the one. */
static void fail_without_statuses(struct rs_thread *thread, int class, int watched,
                                  const MPI_Request *handles, const int *failed_index)
{
    int failed = -1;
    if (class != MPI_ERR_ARG && class != MPI_ERR_REQUEST && (watched == 1 || failed_index))
        failed = watched == 1 ? 0 : *failed_index;
    for (int index = 0; index < watched; index++)
        if (handles[index] == MPI_REQUEST_NULL || index == failed)
            fail(thread, index);
}

void rs_completion_failed(struct rs_thread *thread, int result, int watched,
                          const MPI_Request *handles, const MPI_Status *statuses, const int *count,
                          const int *indices)
{
    int class = result;
    rs_mpi.Error_class(result, &class);
    if (class != MPI_ERR_IN_STATUS || !statuses) {
        fail_without_statuses(thread, class, watched, handles, count ? NULL : indices);
        return;
    }
    struct rs_outcome unused = {0};
    for (int position = 0; position < watched && (!count || position < *count); position++) {
        int index = indices ? indices[position] : position;
        int error = statuses[position].MPI_ERROR;
        if (index < 0 || index >= watched || error == MPI_ERR_PENDING)
            continue;
        if (error == MPI_SUCCESS)
            complete(thread, index, &statuses[position], &unused);
        else
            fail(thread, index);
    }
}

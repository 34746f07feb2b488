/* The rules of the calls that start, complete, cancel and free requests. */
#ifndef RS_PMPI_COMPLETION_H
#define RS_PMPI_COMPLETION_H

#include "pmpi/call.h"
#include "pmpi/peek.h"
#include "pmpi/status.h"

/* Before the call. Bad arguments leave nothing watched. */
RS_INLINE void rs_watch(const struct rs_mpi_call *call, int count, const MPI_Request *handles)
{
    struct rs_watch *watch = call->route->watch;
    if (RS_UNLIKELY(!handles))
        return;
    if (call->is_short ||
        (count > 0 && ((unsigned)count <= watch->capacity || rs_watch_reserve(watch, count))))
        rs_watch_begin(watch, count, handles);
}

/* Shows whom a wait for one request is waiting for. */
RS_INLINE void rs_name_awaited(const struct rs_mpi_call *call, int count)
{
    struct rs_route *route = call->route;
    route->in_flight.peer = RS_PEER_NONE;
    if (count == 1 && route->watch->count && route->watch->requests[0]->started)
        route->in_flight.peer = route->watch->requests[0]->origin.peer;
}

/* Within MPI_Waitall's time: if it is to be sampled, finds out whom it waits for longest. */
RS_INLINE void rs_await_last(const struct rs_mpi_call *call)
{
    const struct rs_route *route = call->route;
    if (!call->is_short && call->counted && rs_wait_sample_is_next(route->origin.site))
        route->watch->last = rs_await_all_but_last(route->watch);
}

RS_INLINE void rs_need_statuses(const struct rs_mpi_call *call, MPI_Status **statuses)
{
    if (RS_LIKELY(*statuses == MPI_STATUSES_IGNORE) &&
        (call->is_short || call->route->watch->count))
        *statuses = call->route->watch->statuses;
}

/* The watched requests at `indices` are complete, or without those, the first `count`. That or an
 * index may be MPI_UNDEFINED. */
void rs_completed(struct rs_mpi_call call, int count, const int *indices,
                  const MPI_Status *statuses);

/* All of them are, as far as MPI says. Some may have been ended already, of which `use` tells.
 * `handles` is NULL but for MPI_Waitall. Returns the call's result. */
int rs_completed_all(struct rs_mpi_call call, MPI_Request *handles, const MPI_Status *statuses,
                     struct rs_comm_use_row *use);

/* The same after a blocking wait. A short form, which is never due to be sampled, itself ends this
 * thread's ordinary sends and receives. */
RS_INLINE int rs_waited_all(const struct rs_mpi_call *call, MPI_Request *handles,
                            const MPI_Status *statuses)
{
    if (!call->is_short)
        return rs_completed_all(*call, handles, statuses, NULL);
    const struct rs_route *route = call->route;
    struct rs_posted **next = route->watch->requests, **end = next + route->watch->count;
    struct rs_comm_use_row *use = NULL;
    const MPI_Status *status = statuses;
    do {
        struct rs_posted *request = *next;
        const struct rs_origin *origin = &request->origin;
        if (RS_UNLIKELY(!request->started))
            continue;
        if (RS_UNLIKELY(origin->thread != route->origin.thread))
            return rs_completed_all(rs_whole(call), handles, statuses, use);
        use = origin->use;
        if (origin->kind != RS_REQUEST_SEND) {
            uint64_t bytes = rs_status_bytes(status);
            if (RS_UNLIKELY(origin->kind != RS_REQUEST_RECEIVE) ||
                RS_UNLIKELY(rs_status_cancelled(status)) || RS_UNLIKELY(bytes > request->bytes))
                return rs_completed_all(rs_whole(call), handles, statuses, use);
            rs_row_credit(route->totals, origin->site->row, origin->site->sizes, RS_RECEIVED,
                          bytes);
            use->bytes_recv += bytes;
        }
        request->started = 0;
    } while (status++, ++next < end);
    if (RS_LIKELY(use))
        use->ticks += call->ticks;
    rs_wait_sample_skip(route->origin.site);
    return MPI_SUCCESS;
}

/* After an error, which may have spared some requests. `statuses` and `count` are NULL if there is
 * but one status, and `count` and `indices` are NULL if there is one for each request. */
void rs_completion_failed(struct rs_mpi_call call, int result, const MPI_Request *handles,
                          const MPI_Status *statuses, const int *count, const int *indices);

/* After MPI_Startall, before MPI_Cancel and before MPI_Request_free. */
void rs_requests_started(struct rs_mpi_call call, const MPI_Request *handles);
void rs_request_cancelling(const MPI_Request *handle);
void rs_request_freeing(struct rs_mpi_call call, const MPI_Request *handle);

#endif

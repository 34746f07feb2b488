#include "pmpi/peek.h"

#include "core/clock.h"

/* MPI_Waitall may return when one request fails, although others never complete. */
enum { PATIENCE_SECONDS = 2 };

#ifdef OPEN_MPI
enum { SPOILT_BY_PEEKING = 0 };

int rs_request_peek(MPI_Request handle, int *done, MPI_Status *status)
{
    return rs_mpi.Request_get_status(handle, done, status);
}
#else
/* Intel MPI completes a persistent request when asked, and the program's wait then gets an empty
 * status. One build serves all of MPICH's relatives. */
enum { SPOILT_BY_PEEKING = RS_PERSISTENT };

int rs_request_peek(MPI_Request handle, int *done, MPI_Status *status)
{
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
}
#endif

static unsigned kind_of(const struct rs_posted *request)
{
    return request->origin.kind & RS_REQUEST_KINDS;
}

static bool have_one_peer(const struct rs_posted *first, const struct rs_posted *second)
{
    return first->origin.peer == second->origin.peer && first->origin.peer != RS_PEER_ANY;
}

/* They are messages of several peers, and MPI can safely be asked about each. */
static bool is_worth_watching(const struct rs_watch *watch)
{
    const struct rs_posted *first = NULL;
    bool several = false;
    for (unsigned index = 0; index < watch->count; index++) {
        const struct rs_posted *request = watch->requests[index];
        if (!request->started)
            continue;
        if (kind_of(request) != RS_REQUEST_SEND && kind_of(request) != RS_REQUEST_RECEIVE)
            return false;
        if (request->origin.kind & SPOILT_BY_PEEKING)
            return false;
        several |= first && !have_one_peer(first, request);
        first = first ? first : request;
    }
    return several;
}

static bool is_outstanding(const struct rs_posted *request, bool *failed)
{
    if (!request->started || *failed)
        return false;
    int done = false;
    MPI_Status status = {0};
    *failed = rs_request_peek((MPI_Request)request->handle, &done, &status) != MPI_SUCCESS ||
              status.MPI_ERROR != MPI_SUCCESS;
    return !done && !*failed;
}

/* A peer that has not taken our message has usually not sent its own either. */
static const struct rs_posted *receive_from_same(const struct rs_watch *watch,
                                                 const struct rs_posted *last)
{
    for (unsigned index = 0; index < watch->count && kind_of(last) == RS_REQUEST_SEND; index++) {
        const struct rs_posted *request = watch->requests[index];
        if (request->started && kind_of(request) == RS_REQUEST_RECEIVE &&
            have_one_peer(request, last))
            return request;
    }
    return last;
}

const struct rs_posted *rs_await_all_but_last(const struct rs_watch *watch)
{
    if (!is_worth_watching(watch))
        return NULL;
    struct rs_posted *const *requests = watch->requests;
    const struct rs_posted *last = NULL;
    uint64_t deadline = rs_ticks() + PATIENCE_SECONDS * rs_ticks_per_second();
    bool failed = false;
    /* Both only advance: `first` is outstanding, and so is `other`, which has another peer. */
    for (unsigned first = 0, other = 0; rs_ticks() < deadline;) {
        while (first < watch->count && !is_outstanding(requests[first], &failed))
            first++;
        last = first < watch->count ? requests[first] : last;
        other = other > first ? other : first + 1;
        while (other < watch->count &&
               (have_one_peer(requests[other], last) || !is_outstanding(requests[other], &failed)))
            other++;
        if (other >= watch->count)
            return last && !failed ? receive_from_same(watch, last) : NULL;
    }
    return NULL;
}

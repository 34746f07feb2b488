/* The rules of MPI_Wait* and MPI_Test*.
 *
 * MPI frees the handles that it completes, so they are copied first. Where threads overlap, another
 * may be given a handle before we have looked it up, so the slots are copied first as well. */
#ifndef RS_PMPI_COMPLETION_H
#define RS_PMPI_COMPLETION_H

#include "pmpi/outcome.h"

struct rs_watched {
    struct rs_request *slot; /* NULL unless it was active */
    struct rs_request copy;
};

/* Slow paths of the functions below. */
bool rs_completion_reserve(struct rs_mpi_state *state, size_t count);
void rs_complete_slowly(struct rs_thread *thread, struct rs_request *slot,
                        const struct rs_request *request, const MPI_Status *status,
                        struct rs_outcome *outcome);
void rs_waited_from(const struct rs_mpi_call *call, int first, int watched,
                    const MPI_Status *statuses, struct rs_outcome *outcome);

/* rs_request_find for the watched handle at `index`. */
RS_INLINE struct rs_request *rs_watched_slot(const struct rs_mpi_state *state, int index)
{
    rs_word handle = (rs_word)state->room.handles[index];
    struct rs_request **last = &state->room.last_slots[index];
    return rs_request_is_of(*last, handle) ? *last : (*last = rs_request_find(handle));
}

/* Before the call. Returns how many requests are watched: `count`, or 0 for bad arguments. */
RS_INLINE int rs_watch(const struct rs_mpi_call *call, int count, const MPI_Request *handles)
{
    struct rs_mpi_state *state = rs_state_of(call->thread);
    if (RS_UNLIKELY(count <= 0 || !handles) ||
        (RS_UNLIKELY((size_t)count > state->room.capacity) && !rs_completion_reserve(state, count)))
        return 0;
    state->room.count = count;
    MPI_Request *copies = state->room.handles;
    for (int index = 0; index < count; index++)
        copies[index] = handles[index];
    for (int index = 0; RS_UNLIKELY(rs_threads_overlap) && index < count; index++) {
        struct rs_request *slot = rs_watched_slot(state, index);
        struct rs_watched *watched = &state->room.watched[index];
        watched->slot = slot && rs_request_is_active(slot) ? slot : NULL;
        if (watched->slot)
            watched->copy = *slot;
    }
    return count;
}

/* The same for MPI_Start. Open MPI gives a send a new handle if the last one is still under way. */
RS_INLINE int rs_watch_starts(const struct rs_mpi_call *call, int count, const MPI_Request *handles)
{
    struct rs_mpi_state *state = rs_state_of(call->thread);
    count = rs_watch(call, count, handles);
    for (int index = 0; RS_UNLIKELY(rs_threads_overlap) && index < count; index++) {
        struct rs_watched *watched = &state->room.watched[index];
        watched->slot = rs_watched_slot(state, index);
        if (watched->slot)
            watched->copy = *watched->slot;
    }
    return count;
}

/* Shows whom a wait for one request is waiting for. */
RS_INLINE void rs_name_awaited(struct rs_mpi_call *call, int watched)
{
    const struct rs_request *request =
        watched == 1 ? rs_watched_slot(rs_state_of(call->thread), 0) : NULL;
    if (request && rs_request_is_active(request))
        call->peer = request->peer;
}

RS_INLINE void rs_need_statuses(const struct rs_mpi_call *call, int watched, MPI_Status **statuses)
{
    if (*statuses == MPI_STATUSES_IGNORE && watched)
        *statuses = rs_state_of(call->thread)->room.statuses;
}

/* After a wait or a test: every watched request is complete. */
void rs_tested_all(struct rs_thread *thread, int watched, const MPI_Status *statuses);

RS_INLINE void rs_waited_all(const struct rs_mpi_call *call, int watched,
                             const MPI_Status *statuses)
{
    const struct rs_mpi_state *state = rs_state_of(call->thread);
    struct rs_outcome outcome = {0};
    int index = 0;
    const bool usual = rs_is_repeated(call) && RS_LIKELY(!rs_threads_overlap);
    for (; usual && index < watched; index++) {
        struct rs_request *slot = rs_watched_slot(state, index);
        if (RS_LIKELY(slot && rs_request_is_active(slot)) &&
            !rs_complete_plainly(call->thread, slot, slot, &statuses[index], &outcome, false))
            break;
    }
    if (usual && RS_LIKELY(index == watched)) {
        rs_account_wait(call, &outcome);
        return;
    }
    /* Copies, so that the originals can stay in registers. */
    const struct rs_mpi_call whole_call = {.thread = call->thread,
                                           .site = call->site,
                                           .start = call->start,
                                           .end = call->end,
                                           .counted = call->counted};
    struct rs_outcome so_far = outcome;
    rs_waited_from(&whole_call, index, watched, statuses, &so_far);
}

/* Those at `indices` are, unless `count` or the index is MPI_UNDEFINED. */
void rs_waited_some(const struct rs_mpi_call *call, int watched, int count, const int *indices,
                    const MPI_Status *statuses);
void rs_tested_some(struct rs_thread *thread, int watched, int count, const int *indices,
                    const MPI_Status *statuses);

bool rs_fail_unreported(struct rs_thread *thread, int watched, const MPI_Status *statuses);
int rs_report_waitall_failure(int count, MPI_Request *handles);

/* Open MPI's MPI_Waitall and MPI_Testall succeed although a persistent request has failed. This
 * ends such requests with no bytes, and tells whether there were any. */
RS_INLINE bool rs_find_unreported(const struct rs_mpi_call *call, int watched,
                                  const MPI_Status *statuses)
{
#ifdef RS_OPEN_MPI_STATUS
    if (RS_UNLIKELY(rs_persistent_started))
        for (int index = 0; index < watched; index++)
            if (RS_UNLIKELY(statuses[index].MPI_ERROR != MPI_SUCCESS))
                return rs_fail_unreported(call->thread, watched, statuses);
#else
    (void)call, (void)watched, (void)statuses;
#endif
    return false;
}

/* MPI_Waitall's result. It does report those failures to a program that passes no statuses. */
RS_INLINE int rs_waited_for_array(const struct rs_mpi_call *call, int watched, MPI_Request *handles,
                                  const MPI_Status *statuses)
{
    bool failed = rs_find_unreported(call, watched, statuses);
    rs_waited_all(call, watched, statuses);
    if (RS_UNLIKELY(failed) && statuses == rs_state_of(call->thread)->room.statuses)
        return rs_report_waitall_failure(watched, handles);
    return MPI_SUCCESS;
}

/* The program has jumped out of the call, so what became of its requests is not known. */
void rs_completion_abandoned(struct rs_thread *thread);

/* After an error, which may have spared some requests. `statuses` and `count` are NULL if there is
 * but one status, and `count` and `indices` are NULL if there is one for each request. */
void rs_completion_failed(struct rs_thread *thread, int result, int watched,
                          const MPI_Request *handles, const MPI_Status *statuses, const int *count,
                          const int *indices);

#endif

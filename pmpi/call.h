/* One call of an MPI function. A wrapper finds the call's route (route.h), and then runs
 *
 *     rs_mpi_begin, the rule's "before", rs_mpi_enter, its "during", MPI,
 *     rs_mpi_returned, on success rs_mpi_accepted and the rule's "after", and rs_mpi_end.
 *
 * The general form does so for any call. A frequent function also has a short form, compiled from
 * the same rule, for a route that was guessed and has nothing unusual. That counts in a row of the
 * route's own, from which the reader derives the communicator's and the pair's totals.
 *
 * Nothing before MPI's own call may use an argument that MPI could still refuse, and nothing
 * after it may give MPI a handle that the program passed in, which may have been freed meanwhile.
 * Functions that are not inline take a copy of the call (rs_whole), so that its members stay in
 * registers. */
#ifndef RS_PMPI_CALL_H
#define RS_PMPI_CALL_H

#include "core/poll.h"
#include "core/wait_sample.h"
#include "pmpi/route.h"

struct rs_mpi_call {
    struct rs_route *route;
    uint64_t start, end, ticks; /* 0 while a poll goes untimed; see also rs_start_of */
    uint64_t bytes;             /* of `count` and `type`, in the short form */
    uintptr_t outer;            /* rs_entry.inside before it */
    bool is_short;
    bool counted; /* not only followed */
};

RS_INLINE struct rs_mpi_call rs_mpi_begin(struct rs_route *route, enum rs_form form)
{
    struct rs_mpi_call call = {.route = route,
                               .outer = form == RS_SHORT ? 0 : rs_entry.inside,
                               .is_short = form == RS_SHORT,
                               .counted = form == RS_SHORT || !route->origin.site->muted};
    rs_store_stack_pointer(&rs_entry.inside);
    return call;
}

RS_INLINE uint64_t rs_mpi_ticks_now(const struct rs_mpi_call *call)
{
    return call->is_short ? rs_counter_ticks() : rs_ticks();
}

RS_INLINE void rs_mpi_enter(struct rs_mpi_call *call)
{
    const struct rs_origin *origin = &call->route->origin;
    if (RS_UNLIKELY(!call->counted)) {
        call->start = rs_ticks();
        return;
    }
    if (!call->is_short && RS_UNLIKELY(rs_observed.call_enter))
        rs_call_notify_enter(origin->thread, origin->site);
    struct rs_thread_row *row = call->route->totals;
    row->in_flight = call->route->in_flight;
    __atomic_signal_fence(__ATOMIC_SEQ_CST); /* from now on, no handler's call changes call_start */
    row->call_start = call->start = rs_mpi_ticks_now(call);
}

/* A short form reads its times from the thread's row, which is cheaper than keeping them. */
RS_INLINE uint64_t rs_start_of(const struct rs_mpi_call *call)
{
    return call->is_short ? call->route->totals->call_start : call->start;
}

RS_INLINE uint64_t rs_end_of(const struct rs_mpi_call *call)
{
    return call->is_short ? call->route->totals->call_end : call->end;
}

/* A copy of the call with those times. */
RS_INLINE struct rs_mpi_call rs_whole(const struct rs_mpi_call *call)
{
    struct rs_mpi_call whole = *call;
    if (call->is_short) {
        whole.start = rs_start_of(call);
        whole.end = rs_end_of(call);
        whole.ticks = rs_elapsed(whole.start, whole.end);
    }
    return whole;
}

/* Counts the call. One that has failed is in no communicator's totals. */
RS_INLINE void rs_mpi_returned(struct rs_mpi_call *call, enum rs_activity activity, bool failed)
{
    const struct rs_route *route = call->route;
    call->end = rs_mpi_ticks_now(call);
    if (RS_LIKELY(call->counted))
        call->ticks = rs_call_count(
            route->totals, call->is_short && !failed ? route->row : route->origin.site->row,
            activity, rs_start_of(call), call->end);
}

/* For a function with a handle, which may have been unknown until now. */
RS_INLINE void rs_mpi_accepted(const struct rs_mpi_call *call)
{
    if (!call->is_short && RS_UNLIKELY(!call->route->held))
        rs_route_adopt(call->route);
}

RS_INLINE void rs_mpi_end(const struct rs_mpi_call *call)
{
    const struct rs_route *route = call->route;
    if (RS_LIKELY(call->counted)) {
        struct rs_thread_row *totals = route->totals;
        if (RS_UNLIKELY(rs_end_of(call) >= totals->next_tick)) {
            rs_timeline_tick(route->origin.thread, rs_start_of(call), rs_end_of(call));
            totals = route->totals; /* so that it need not be kept */
        }
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        totals->in_flight = totals->enclosing;
        if (!call->is_short)
            rs_call_notify_leave(route->origin.thread, route->origin.site, call->start, call->end);
    }
    rs_entry.inside = call->outer;
}

/* A poll's forms of enter, returned and end. Short ones are never timed. */
RS_INLINE void rs_mpi_enter_poll(struct rs_mpi_call *call)
{
    const struct rs_origin *origin = &call->route->origin;
    if (call->is_short || (origin->site->polls_to_skip && !rs_observed.calls)) {
        rs_poll_enter_untimed(origin->thread, origin->site, &call->route->in_flight);
        return;
    }
    rs_poll_fence(origin->site);
    rs_mpi_enter(call);
    rs_poll_fence(origin->site);
}

RS_INLINE void rs_mpi_poll_returned(struct rs_mpi_call *call)
{
    if (call->start) {
        rs_poll_fence(call->route->origin.site);
        call->end = rs_ticks();
    }
}

/* Offers the loop that a poll has ended to the site's sample. */
void rs_poll_found(struct rs_thread *thread, struct rs_site *site);

RS_INLINE void rs_mpi_end_poll(const struct rs_mpi_call *call, bool empty)
{
    const struct rs_origin *origin = &call->route->origin;
    if (!call->start)
        rs_poll_leave_untimed(origin->thread, origin->site, empty);
    else if (call->counted)
        rs_poll_leave(origin->thread, origin->site, call->start, call->end, empty);
    if (!empty)
        rs_poll_found(origin->thread, origin->site);
    rs_entry.inside = call->outer;
}

/* The general form of a function without a rule, out of line. `plain` is on the wrapper's stack. */
struct rs_plain_call {
    struct rs_mpi_call call;
    struct rs_route spare;
};
rs_any_function rs_plain_enter(struct rs_plain_call *plain, struct rs_mpi_function *function,
                               struct rs_caller caller);
void rs_plain_leave(struct rs_plain_call *plain);

/* What follows is for rules, after a success. */

RS_INLINE struct rs_comm *rs_comm_of(const struct rs_mpi_call *call)
{
    return call->route->held->comm;
}

/* The size of a buffer. With no elements, the type may be invalid. A short form has but one. */
RS_INLINE uint64_t rs_bytes(const struct rs_mpi_call *call, MPI_Count count, MPI_Datatype type)
{
    const struct rs_route *route = call->route;
    if (call->is_short)
        return call->bytes;
    return count > 0 ? count * rs_type_size(route->type, type, call->start, route->origin.site) : 0;
}

/* Adds the call to its communicator's totals. */
RS_INLINE void rs_count_on_comm(const struct rs_mpi_call *call)
{
    if (!call->is_short && RS_LIKELY(call->counted)) {
        call->route->origin.use->count++;
        call->route->origin.use->ticks += call->ticks;
    }
}

/* Credits one message to the call and its communicator. */
RS_INLINE void rs_credit(const struct rs_mpi_call *call, enum rs_direction way, uint64_t bytes)
{
    const struct rs_route *route = call->route;
    if (call->is_short) {
        rs_row_credit(route->totals, route->row, route->sizes, way, bytes);
    } else if (RS_LIKELY(call->counted)) {
        rs_site_credit(route->origin.thread, route->origin.site, way, bytes);
        *(way == RS_SENT ? &route->origin.use->bytes_sent : &route->origin.use->bytes_recv) +=
            bytes;
    }
}

RS_INLINE bool rs_reports_transfers(const struct rs_mpi_call *call)
{
    return !call->is_short && RS_UNLIKELY(rs_observed.transfer);
}

/* Fills the slot of a handle that this call was just given. It is active unless persistent. */
RS_INLINE struct rs_posted *rs_request_new(const struct rs_mpi_call *call, rs_word handle,
                                           unsigned kind, uint64_t bytes)
{
    struct rs_route *route = call->route;
    struct rs_posted *request = route->request;
    if (RS_UNLIKELY(request->handle != handle)) {
        request = rs_handle_find(&rs_requests, handle);
        route->request = request = RS_LIKELY(request) ? request : rs_request_slot(handle);
    }
    request->started = kind & RS_PERSISTENT ? 0 : rs_start_of(call);
    request->bytes = bytes;
    request->origin = route->origin;
    request->origin.kind = (kind & ~RS_SYNCHRONOUS) | (call->counted ? 0 : RS_MUTED);
    return request;
}

/* Makes this call the origin of a request that another call has set up. */
void rs_request_take_over(const struct rs_mpi_call *call, struct rs_posted *request);

#endif

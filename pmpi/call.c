#include "pmpi/call.h"

rs_any_function rs_plain_enter(struct rs_plain_call *plain, struct rs_mpi_function *function,
                               struct rs_caller caller)
{
    static const struct rs_mpi_arguments none = {.rank = MPI_PROC_NULL, .dest = MPI_PROC_NULL};
    struct rs_route *route;
    if (RS_UNLIKELY(!rs_route_guess(
            &route, (struct rs_wanted){function, 0, 0, RS_GENERAL, caller.address, &none})))
        route = rs_route_find(function, caller, &none, &plain->spare);
    plain->call.route = route;
    plain->call.outer = rs_entry.inside;
    plain->call.is_short = false;
    plain->call.counted = route->origin.site && !route->origin.site->muted;
    rs_entry.inside = (uintptr_t)plain;
    if (RS_LIKELY(plain->call.counted))
        rs_mpi_enter(&plain->call);
    return route->real;
}

void rs_plain_leave(struct rs_plain_call *plain)
{
    struct rs_mpi_call *call = &plain->call;
    const struct rs_origin *origin = &call->route->origin;
    if (RS_LIKELY(call->counted))
        rs_call_leave(origin->thread, origin->site, call->start, rs_ticks());
    rs_entry.inside = call->outer;
}

void rs_request_take_over(const struct rs_mpi_call *call, struct rs_posted *request)
{
    struct rs_origin *origin = &request->origin;
    if (origin->thread != call->route->origin.thread)
        origin->use = rs_use_row(call->route->origin.thread, origin->use->comm);
    origin->thread = call->route->origin.thread;
    origin->site = call->route->origin.site;
    origin->kind = (origin->kind & ~(RS_MUTED | RS_CANCELLING)) | (call->counted ? 0 : RS_MUTED);
}

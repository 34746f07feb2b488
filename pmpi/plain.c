#include "pmpi/plain.h"

RS_INLINE void enter(struct rs_plain_call *call, struct rs_site *site, uintptr_t stack)
{
    call->outer = rs_gate.inside;
    rs_gate.inside = stack | (call->outer & RS_COMPLETES);
    call->site = site && !site->muted ? site : NULL;
    if (call->site)
        call->start = rs_call_enter(rs_self, site, RS_PEER_NONE);
}

rs_any_function rs_plain_enter(struct rs_plain_call *call, struct rs_mpi_function *function,
                               struct rs_caller caller, uintptr_t stack)
{
    struct rs_route route = rs_mpi_route_quickly(function, caller);
    if (RS_UNLIKELY(!route.site))
        route = rs_mpi_route(function, caller);
    enter(call, route.site, stack);
    return route.real;
}

void rs_plain_enter_fortran(struct rs_plain_call *call, struct rs_mpi_function *function,
                            struct rs_caller caller, uintptr_t stack)
{
    bool counted = !rs_is_nested(caller) && rs_mpi_is_live();
    enter(call, counted ? rs_mpi_site(function, caller.address) : NULL, stack);
}

void rs_plain_leave(const struct rs_plain_call *call)
{
    if (call->site)
        rs_call_leave(rs_self, call->site, call->start, rs_ticks());
    rs_gate.inside = call->outer;
}

void rs_note_count(struct rs_mpi_function *function)
{
    rs_gate.noted = 0;
    struct rs_site *site = rs_mpi_is_live() ? rs_mpi_site(function, rs_gate.noted_address) : NULL;
    if (site && !site->muted) {
        uint64_t now = rs_call_enter(rs_self, site, RS_PEER_NONE);
        rs_call_leave(rs_self, site, now, now);
    }
}

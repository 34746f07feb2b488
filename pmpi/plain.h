/* Wrappers that only count and time, and the Fortran entry points. */
#ifndef RS_PMPI_PLAIN_H
#define RS_PMPI_PLAIN_H

#include "pmpi/gate.h"

struct rs_plain_call {
    struct rs_site *site; /* NULL if the call is not counted */
    uint64_t start;
    uintptr_t outer;
};

/* Each enter is followed by the real call and then rs_plain_leave. `stack` is the wrapper's. */
rs_any_function rs_plain_enter(struct rs_plain_call *call, struct rs_mpi_function *function,
                               struct rs_caller caller, uintptr_t stack);
void rs_plain_enter_fortran(struct rs_plain_call *call, struct rs_mpi_function *function,
                            struct rs_caller caller, uintptr_t stack);
void rs_plain_leave(const struct rs_plain_call *call);

/* For a Fortran function with a rule: leaves the counting to the C call that its binding makes.
 * If this is true, rs_note_end follows the real call. */
RS_INLINE bool rs_note_begin(const struct rs_mpi_function *function, struct rs_caller caller)
{
    if (RS_UNLIKELY(rs_is_nested(caller)))
        return false;
    rs_gate.inside = rs_stack_pointer();
    rs_gate.noted = function->family;
    rs_gate.noted_address = caller.address;
    return true;
}

/* Counts a call that its binding answered alone, as some do for an empty list of requests. */
void rs_note_count(struct rs_mpi_function *function);

RS_INLINE void rs_note_end(struct rs_mpi_function *function)
{
    if (RS_UNLIKELY(rs_gate.noted))
        rs_note_count(function);
    rs_gate.inside = 0;
}

#endif

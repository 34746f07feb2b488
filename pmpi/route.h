/* A route is all that a thread has looked up for one sort of call: one function, from one site in
 * one region, with one handle, rank, destination and datatype. Programs repeat themselves, so the
 * route that followed the function's latest one before is tried first, and then that one again.
 * This needs no hash, and costs a loop over neighbours no more than a loop with one. */
#ifndef RS_PMPI_ROUTE_H
#define RS_PMPI_ROUTE_H

#include "core/wait_sample.h"
#include "pmpi/datatype.h"
#include "pmpi/entry.h"
#include "pmpi/state.h"

/* Ranks that a function does not have are MPI_PROC_NULL, and the rest 0. */
struct rs_mpi_arguments {
    rs_word handle;
    int rank, dest;
    MPI_Datatype type;
    /* These do not tell routes apart. */
    int tag, request_count;
};

/* The two forms of a wrapper: see call.h. */
enum rs_form { RS_SHORT, RS_GENERAL };

struct rs_route {
    uint64_t serves[2]; /* by form: the rs_route_context in which it does, or 0 */
    struct rs_route *next;
    const void *address; /* that the C call returns to */
    struct rs_thread_row *totals;
    rs_word handle;
    int rank, dest;
    const struct rs_type *type; /* may be NULL, unless it serves the short form */

    struct rs_origin origin; /* with the peer of `rank`; no site if the call is only forwarded */
    struct rs_in_flight in_flight;
    rs_any_function real;
    struct rs_call_row *row;    /* in which the short form counts */
    struct rs_sizes_row *sizes; /* the site's */
    struct rs_posted *request;  /* the slot of the last one that it made */
    struct rs_watch *watch;
    struct rs_held_comm *held; /* NULL for an unknown handle, until rs_route_adopt */

    struct rs_pair_row *pair; /* for messages to `dest`; NULL if they are not counted */
    int32_t dest_peer;
    unsigned calls; /* until it serves */
    const struct rs_mpi_function *function;
    MPI_Datatype type_handle;
};

/* One comparison of this sum tells that nothing has changed, that the region is the same, and that
 * the call is not nested, or comes from the same Fortran site. Each term's steps are too large for
 * the others to make up. */
RS_INLINE uint64_t rs_route_context(const struct rs_route *route, uint64_t changes,
                                    uintptr_t inside)
{
    return route->totals->region + changes + inside;
}

/* What a call is. All but `address` and `given` are constants in a wrapper. */
struct rs_wanted {
    const struct rs_mpi_function *function;
    unsigned frequent, flags; /* the function's */
    enum rs_form form;
    const void *address;
    const struct rs_mpi_arguments *given;
};

RS_INLINE bool rs_route_fits(const struct rs_route *route, struct rs_wanted wanted,
                             uintptr_t inside)
{
    const struct rs_mpi_arguments *given = wanted.given;
    unsigned flags = wanted.flags;
    if (RS_UNLIKELY(route->address != wanted.address) ||
        (flags & RS_HAS_RANK && RS_UNLIKELY(route->rank != given->rank)) ||
        (flags & RS_HAS_HANDLE && RS_UNLIKELY(route->handle != given->handle)) ||
        (flags & RS_HAS_DEST && RS_UNLIKELY(route->dest != given->dest)) ||
        RS_UNLIKELY(route->serves[wanted.form] != rs_route_context(route, rs_mpi_changes, inside)))
        return false;
    if (wanted.form == RS_GENERAL)
        return route->function == wanted.function &&
               (!(flags & RS_HAS_TYPE) || route->type_handle == given->type);
    if (flags & RS_WATCHES && RS_UNLIKELY(given->request_count - 1U >= route->watch->capacity))
        return false;
    return (!(flags & RS_WAITS) || RS_LIKELY(!rs_wait_sample_is_next(route->origin.site))) &&
           (!(flags & RS_POLLS) || RS_LIKELY(route->origin.site->polls_to_skip)) &&
           (!(flags & RS_HAS_TYPE) || RS_LIKELY(route->type->current == given->type));
}

/* Whether a guess gave the route of a counted call. If not, nothing has changed. It calls nothing,
 * so that a wrapper's arguments stay where they are. */
RS_INLINE bool rs_route_guess(struct rs_route **route, struct rs_wanted wanted)
{
    struct rs_route **latest = &rs_entry.latest[wanted.frequent];
    *route = (*latest)->next;
    while (RS_UNLIKELY(!rs_route_fits(*route, wanted, rs_entry.inside))) {
        /* Reads all again, so that the first guess need keep nothing in registers. */
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        if (*route == *latest || !(*route = *latest)->serves[wanted.form])
            return false;
    }
    *latest = *route;
    if (wanted.form == RS_GENERAL)
        rs_entry.inside = 0;
    return true;
}

/* The route of any call: one that the thread keeps, or else `spare`. Keeps errno. */
struct rs_route *rs_route_find(struct rs_mpi_function *function, struct rs_caller caller,
                               const struct rs_mpi_arguments *given, struct rs_route *spare);

/* Gives a route its handle's meaning, once MPI has accepted the handle. */
void rs_route_adopt(struct rs_route *route);

#endif

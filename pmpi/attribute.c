#include "pmpi/attribute.h"

#include "pmpi/world.h"

#include <stdatomic.h>

/* Only Fortran's have the last argument, and give their result in it. */
typedef int delete_function(rs_word comm, rs_word key, rs_word value, rs_word state, int *error);

enum { SLOTS = 64 }; /* for each language; the same function keeps its slot */

static _Atomic rs_word callbacks[2 * SLOTS]; /* C's, then Fortran's */

static RS_NOINLINE int pass_on(rs_word comm, rs_word key, rs_word value, rs_word state, int *error,
                               int slot)
{
    static RS_THREAD_LOCAL bool within_callback;
    bool is_nested = within_callback;
    within_callback = true;
    int result = ((delete_function *)callbacks[slot])(comm, key, value, state, error);
    within_callback = is_nested;
    if (!is_nested)
        rs_world_callback_returned(slot < SLOTS ? result : *error);
    return result;
}

/* MPI passes a callback nothing that is ours, so each slot has a function. Slots are in octal. */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
/* clang-format off */
#define SIXTY_FOUR(X, n) \
    EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) \
    EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define EACH_SLOT(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01)
/* clang-format on */
#define DEFINE(slot) \
    static int pass_on_##slot(rs_word comm, rs_word key, rs_word value, rs_word state, int *error) \
    { \
        return pass_on(comm, key, value, state, error, slot); \
    }
#define NAME(slot) pass_on_##slot,
EACH_SLOT(DEFINE)

rs_word rs_watch_delete_callback(rs_word callback, bool is_fortran, const void *caller)
{
    static delete_function *const stand_ins[2 * SLOTS] = {EACH_SLOT(NAME)};
    /* MPICH's Fortran bindings pass their kind of callback through the C function. */
    if (!callback || !rs_mpi.Initialized || rs_mpi_owns(caller))
        return callback;
    int first = is_fortran ? SLOTS : 0;
    for (int slot = first; slot < first + SLOTS; slot++) {
        rs_word found = 0;
        if (atomic_compare_exchange_strong(&callbacks[slot], &found, callback) || found == callback)
            return (rs_word)stand_ins[slot];
    }
    return callback;
}

/* The sites of calls that mpi4py makes: the script's lines. One address in its module stands for
 * many of them, so no such call may be served by its address alone. Functions keep errno. */
#ifndef RS_PMPI_MPI4PY_H
#define RS_PMPI_MPI4PY_H

#include "core/call.h"

extern struct rs_mpi4py_module {
    uintptr_t start;
    _Atomic size_t size; /* 0 until it has been recognised */
} rs_mpi4py RS_LOCAL;

RS_INLINE bool rs_is_in_mpi4py(const void *address)
{
    size_t size = rs_mpi4py.size;
    return size && (uintptr_t)address - rs_mpi4py.start < size;
}

/* For a site that is new. It is false for mpi4py too, if its Python's layout is unknown. */
bool rs_mpi4py_recognise(const void *address);

/* The site of the call that this thread is making from that address, with up to so many callers.
 * Never NULL. */
struct rs_site *rs_mpi4py_site(struct rs_thread *thread, struct rs_function *function,
                               const void *address, int callers);

#endif

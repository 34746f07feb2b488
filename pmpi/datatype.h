/* The sizes of datatypes. Thread-safe; keeps errno.
 *
 * By the time that a call has returned, another thread or a callback may have freed its types, and
 * MPI may have given their handles away. So a derived type's size is noted when the type is
 * committed, and outlives it. A predefined type's is noted after its first use. */
#ifndef RS_PMPI_DATATYPE_H
#define RS_PMPI_DATATYPE_H

#include "core/call.h"
#include "pmpi/handle_table.h"

struct rs_type {
    rs_word handle;
    MPI_Datatype current; /* the handle, while it stands for `last` */
    /* The types that the handle has stood for. Those of one size in a row count as one. */
    struct rs_type_life {
        uint64_t bytes;
        uint64_t freed; /* the tick, or 0 */
        bool doubtful;  /* freed twice, so the handle may have stood for a type that we never saw */
    } last, former;
    uint64_t earlier_freed;
};
extern struct rs_handle_table rs_types RS_LOCAL;

/* For a valid type that may be used from now on. */
void rs_type_add(MPI_Datatype type);

/* Before MPI frees the handle, which may be an invalid one. */
void rs_type_remove(MPI_Datatype type);

uint64_t rs_type_size_slowly(MPI_Datatype type, uint64_t start, struct rs_site *site);

/* Of the type that a call was given at the tick `start`, and that MPI has accepted. If the size has
 * to be guessed, the call's site is marked. `known` is any slot of rs_types to try first. */
RS_INLINE uint64_t rs_type_size(const struct rs_type *known, MPI_Datatype type, uint64_t start,
                                struct rs_site *site)
{
    if (!known || known->handle != (rs_word)type)
        known = rs_handle_find(&rs_types, (rs_word)type);
    if (RS_LIKELY(known && __atomic_load_n(&known->current, __ATOMIC_ACQUIRE) == type)) {
        uint64_t bytes = __atomic_load_n(&known->last.bytes, __ATOMIC_ACQUIRE);
        if (RS_LIKELY(__atomic_load_n(&known->former.freed, __ATOMIC_RELAXED) < start))
            return bytes;
    }
    return rs_type_size_slowly(type, start, site);
}

#endif

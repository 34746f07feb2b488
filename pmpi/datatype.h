/* The sizes of datatypes. Thread-safe; keeps errno.
 *
 * A call's types are looked at once it has returned. By then another thread or a callback may have
 * freed them, and MPI may have given their handles away. So a derived type's size is noted when the
 * type is committed, and outlives it. */
#ifndef RS_PMPI_DATATYPE_H
#define RS_PMPI_DATATYPE_H

#include "pmpi/library.h"

#include <stdatomic.h>

/* Changes whenever a derived type is committed or freed. Never 0. */
extern _Atomic uint64_t rs_type_epoch __attribute__((visibility("hidden")));

/* For a valid type that may be used from now on. */
void rs_type_add(MPI_Datatype type);

/* Before MPI frees the handle, which may be an invalid one. */
void rs_type_remove(MPI_Datatype type);

struct rs_type_size {
    uint64_t bytes;
    enum {
        RS_SIZE_PREDEFINED,
        RS_SIZE_OF_EPOCH, /* it holds until rs_type_epoch changes */
        RS_SIZE_OF_CALL,  /* it holds for this call alone */
        RS_SIZE_GUESSED,
    } kind;
};

/* Of the type that a call was given at the tick `start`, and that MPI has accepted. */
struct rs_type_size rs_type_size(MPI_Datatype type, uint64_t start);

#endif

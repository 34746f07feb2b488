/* The bytes that a rank supplies to a collective, and obtains from it, as the standard describes
 * the buffers. MPI_IN_PLACE counts as the out-of-place call does. No ignored argument is used. */
#ifndef RS_PMPI_VOLUME_H
#define RS_PMPI_VOLUME_H

#include "pmpi/call.h"

struct rs_volume {
    uint64_t sent, received;
};

/* A buffer of blocks: all alike, or each with its own count, or with its own type as well. */
struct rs_blocks {
    const void *buffer;
    MPI_Count count;
    const void *counts;
    size_t count_size; /* of one element of counts; 0 if there is no such array */
    MPI_Datatype type;
    const MPI_Datatype *types;
};
#define RS_ALIKE(at, each, of) (&(struct rs_blocks){.buffer = (at), .count = (each), .type = (of)})
#define RS_VARIED(at, each, of) \
    (&(struct rs_blocks){ \
        .buffer = (at), .counts = (each), .count_size = sizeof *(each), .type = (of)})
#define RS_TYPED(at, each, of) \
    (&(struct rs_blocks){ \
        .buffer = (at), .counts = (each), .count_size = sizeof *(each), .types = (of)})

RS_INLINE struct rs_volume rs_no_data(void)
{
    return (struct rs_volume){0, 0};
}

RS_INLINE struct rs_volume rs_allreduce(const struct rs_mpi_call *call, MPI_Count count,
                                        MPI_Datatype type)
{
    uint64_t bytes = rs_bytes(call, count, type);
    return (struct rs_volume){bytes, bytes};
}

/* Those with a root take it from call->route->rank. */
RS_INLINE bool rs_is_root(const struct rs_mpi_call *call)
{
    const struct rs_comm *comm = rs_comm_of(call);
    return call->route->rank == (comm->remote_size ? MPI_ROOT : comm->rank);
}

/* Whether this rank has a block of its own: on an intercommunicator, the root's group has none. */
RS_INLINE bool rs_has_block(const struct rs_mpi_call *call)
{
    return call->route->rank != MPI_ROOT && call->route->rank != MPI_PROC_NULL;
}

RS_INLINE struct rs_volume rs_bcast(const struct rs_mpi_call *call, MPI_Count count,
                                    MPI_Datatype type)
{
    uint64_t bytes = call->route->rank == MPI_PROC_NULL ? 0 : rs_bytes(call, count, type);
    return rs_is_root(call) ? (struct rs_volume){bytes, 0} : (struct rs_volume){0, bytes};
}

RS_INLINE struct rs_volume rs_reduce(const struct rs_mpi_call *call, MPI_Count count,
                                     MPI_Datatype type)
{
    uint64_t bytes = call->route->rank == MPI_PROC_NULL ? 0 : rs_bytes(call, count, type);
    return (struct rs_volume){rs_has_block(call) ? bytes : 0, rs_is_root(call) ? bytes : 0};
}

struct rs_volume rs_exscan(const struct rs_mpi_call *call, MPI_Count count, MPI_Datatype type);
struct rs_volume rs_reduce_scatter(const struct rs_mpi_call *call, const struct rs_blocks *results);

typedef struct rs_volume rs_exchange(const struct rs_mpi_call *call, const struct rs_blocks *send,
                                     const struct rs_blocks *receive);
rs_exchange rs_gather, rs_scatter, rs_allgather, rs_alltoall;

/* A neighbour that is MPI_PROC_NULL is sent nothing and supplies nothing. */
rs_exchange rs_neighbor_allgather, rs_neighbor_alltoall;

#endif

#include "pmpi/volume.h"

#include "pmpi/neighbours.h"

static MPI_Count count_at(const struct rs_blocks *blocks, int index)
{
    if (!blocks->count_size)
        return blocks->count;
    return blocks->count_size == sizeof(int) ? ((const int *)blocks->counts)[index]
                                             : ((const MPI_Count *)blocks->counts)[index];
}

static uint64_t one_block(const struct rs_mpi_call *call, const struct rs_blocks *blocks, int index)
{
    MPI_Count count = count_at(blocks, index);
    if (count <= 0)
        return 0;
    return rs_bytes(call, count, blocks->types ? blocks->types[index] : blocks->type);
}

static uint64_t all_blocks(const struct rs_mpi_call *call, const struct rs_blocks *blocks,
                           int count)
{
    if (!blocks->count_size)
        return rs_bytes(call, blocks->count * count, blocks->type);
    uint64_t total = 0;
    if (blocks->types) {
        for (int index = 0; index < count; index++)
            total += one_block(call, blocks, index);
        return total;
    }
    for (int index = 0; index < count; index++)
        total += (uint64_t)count_at(blocks, index);
    return rs_bytes(call, (MPI_Count)total, blocks->type);
}

struct rs_volume rs_exscan(const struct rs_mpi_call *call, MPI_Count count, MPI_Datatype type)
{
    uint64_t bytes = rs_bytes(call, count, type);
    return (struct rs_volume){bytes, rs_comm_of(call)->rank ? bytes : 0};
}

struct rs_volume rs_reduce_scatter(const struct rs_mpi_call *call, const struct rs_blocks *results)
{
    const struct rs_comm *comm = rs_comm_of(call);
    return (struct rs_volume){all_blocks(call, results, comm->size),
                              one_block(call, results, comm->rank)};
}

/* This rank's one block, which in place lies among all of them. */
static uint64_t own_block(const struct rs_mpi_call *call, const struct rs_blocks *own,
                          const struct rs_blocks *all)
{
    return own->buffer == MPI_IN_PLACE ? one_block(call, all, rs_comm_of(call)->rank)
                                       : one_block(call, own, 0);
}

static uint64_t peers_blocks(const struct rs_mpi_call *call, const struct rs_blocks *blocks)
{
    return all_blocks(call, blocks, rs_comm_peer_count(rs_comm_of(call)));
}

struct rs_volume rs_gather(const struct rs_mpi_call *call, const struct rs_blocks *send,
                           const struct rs_blocks *receive)
{
    return (struct rs_volume){rs_has_block(call) ? own_block(call, send, receive) : 0,
                              rs_is_root(call) ? peers_blocks(call, receive) : 0};
}

struct rs_volume rs_scatter(const struct rs_mpi_call *call, const struct rs_blocks *send,
                            const struct rs_blocks *receive)
{
    return (struct rs_volume){rs_is_root(call) ? peers_blocks(call, send) : 0,
                              rs_has_block(call) ? own_block(call, receive, send) : 0};
}

struct rs_volume rs_allgather(const struct rs_mpi_call *call, const struct rs_blocks *send,
                              const struct rs_blocks *receive)
{
    return (struct rs_volume){own_block(call, send, receive), peers_blocks(call, receive)};
}

struct rs_volume rs_alltoall(const struct rs_mpi_call *call, const struct rs_blocks *send,
                             const struct rs_blocks *receive)
{
    uint64_t received = peers_blocks(call, receive);
    return (struct rs_volume){send->buffer == MPI_IN_PLACE ? received : peers_blocks(call, send),
                              received};
}

static uint64_t neighbours_blocks(const struct rs_mpi_call *call, const struct rs_blocks *blocks,
                                  const int *ranks, int count)
{
    uint64_t total = 0;
    for (int index = 0; index < count; index++)
        if (ranks[index] != MPI_PROC_NULL)
            total += one_block(call, blocks, index);
    return total;
}

struct rs_volume rs_neighbor_alltoall(const struct rs_mpi_call *call, const struct rs_blocks *send,
                                      const struct rs_blocks *receive)
{
    const struct rs_neighbours *around = rs_comm_of(call)->neighbours;
    if (!around)
        return rs_no_data();
    return (struct rs_volume){
        neighbours_blocks(call, send, around->ranks + around->in, around->out),
        neighbours_blocks(call, receive, around->ranks, around->in)};
}

struct rs_volume rs_neighbor_allgather(const struct rs_mpi_call *call, const struct rs_blocks *send,
                                       const struct rs_blocks *receive)
{
    struct rs_volume volume = rs_neighbor_alltoall(call, send, receive);
    if (volume.sent)
        volume.sent = one_block(call, send, 0);
    return volume;
}

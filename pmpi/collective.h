/* The rules of collective calls. Each of these follows rs_on and a success. */
#ifndef RS_PMPI_COLLECTIVE_H
#define RS_PMPI_COLLECTIVE_H

#include "core/record.h"
#include "pmpi/request.h"
#include "pmpi/volume.h"

RS_INLINE void rs_sync_collective(const struct rs_mpi_call *call, MPI_Comm comm)
{
    if (!rs_is_repeated(call) && RS_UNLIKELY(rs_sync) && call->counted && call->view)
        rs_sync->collective(call->site->function->name, comm);
}

RS_INLINE void rs_credit_volume(const struct rs_mpi_call *call, struct rs_comm_use_row *use,
                                struct rs_volume volume)
{
    if (RS_LIKELY(volume.sent))
        rs_credit_sent(call, use, volume.sent);
    if (RS_LIKELY(volume.received))
        rs_credit_received(call, use, volume.received);
}

/* On an intercommunicator, the root names itself MPI_ROOT. */
RS_INLINE int32_t rs_root(const struct rs_mpi_call *call)
{
    return call->rank == MPI_ROOT ? rs_record->rank : call->peer;
}

/* The call was collective, whatever data it moved. */
RS_INLINE void rs_synchronized(const struct rs_mpi_call *call, uint64_t bytes)
{
    struct rs_comm *comm = call->view->comm;
    uint64_t number = comm->collectives++;
    int32_t members = comm->size + comm->remote_size;
    if (RS_LIKELY(members > 1))
        rs_wait_sample_collective(call, comm->id, number, members, rs_root(call), bytes);
    if (rs_reports_transfers(call) && members)
        rs_notify_transfer(call->thread, &(struct rs_transfer){.kind = RS_TRANSFER_COLLECTIVE,
                                                               .peer = rs_root(call),
                                                               .members = members,
                                                               .comm = comm->id,
                                                               .bytes = bytes,
                                                               .order = number,
                                                               .posted = call->start});
}

RS_INLINE void rs_collective_done(const struct rs_mpi_call *call, struct rs_volume volume)
{
    rs_count_on_comm(call);
    rs_credit_volume(call, call->use, volume);
    rs_synchronized(call, volume.sent + volume.received);
}

/* `flags` is RS_PERSISTENT or 0. */
void rs_collective_posted(const struct rs_mpi_call *call, struct rs_volume volume, unsigned flags,
                          MPI_Request handle);

#endif

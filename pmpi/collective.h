/* The rules of collective calls. */
#ifndef RS_PMPI_COLLECTIVE_H
#define RS_PMPI_COLLECTIVE_H

#include "core/record.h"
#include "pmpi/volume.h"

RS_INLINE void rs_credit_volume(const struct rs_mpi_call *call, struct rs_volume volume)
{
    if (RS_LIKELY(volume.sent))
        rs_credit(call, RS_SENT, volume.sent);
    if (RS_LIKELY(volume.received))
        rs_credit(call, RS_RECEIVED, volume.received);
}

/* Describes the call as that communicator's collective of that number. */
RS_INLINE struct rs_transfer rs_collective(const struct rs_mpi_call *call, uint64_t comm,
                                           uint64_t number, uint64_t bytes)
{
    /* On an intercommunicator, the root names itself MPI_ROOT. */
    const struct rs_route *route = call->route;
    return (struct rs_transfer){.kind = RS_TRANSFER_COLLECTIVE,
                                .peer =
                                    route->rank == MPI_ROOT ? rs_record->rank : route->origin.peer,
                                .members = rs_comm_of(call)->members,
                                .comm = comm,
                                .bytes = bytes,
                                .order = number,
                                .posted = rs_start_of(call)};
}

/* The call was a blocking collective that moved `bytes`, and completed the `earlier` ones of other
 * calls. */
RS_INLINE void rs_synchronized_after(const struct rs_mpi_call *call, uint64_t bytes,
                                     uint64_t earlier)
{
    const struct rs_origin *origin = &call->route->origin;
    struct rs_comm *comm = rs_comm_of(call);
    uint64_t number = comm->collectives++;
    if (RS_LIKELY(comm->members > 1)) {
        if (rs_wait_sample_is_wanted(origin->site, comm->id, number)) {
            struct rs_transfer whole = rs_collective(call, comm->id, number, bytes + earlier);
            rs_wait_sample_collective(origin->thread, origin->site, rs_whole(call).ticks, &whole);
        }
        rs_collective_passed(origin->thread);
    }
    if (rs_reports_transfers(call) && comm->members) {
        struct rs_transfer whole = rs_collective(call, comm->id, number, bytes);
        rs_notify_transfer(origin->thread, &whole);
    }
}

RS_INLINE void rs_synchronized(const struct rs_mpi_call *call, uint64_t bytes)
{
    rs_synchronized_after(call, bytes, 0);
}

RS_INLINE void rs_collective_done(const struct rs_mpi_call *call, struct rs_volume volume)
{
    rs_credit_volume(call, volume);
    rs_synchronized(call, volume.sent + volume.received);
}

/* `flags` is RS_PERSISTENT or 0. The request's bytes are those sent, and its transfer's are all. */
void rs_collective_posted(struct rs_mpi_call call, struct rs_volume volume, unsigned flags,
                          MPI_Request handle);

#endif

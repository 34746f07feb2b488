#include "pmpi/onesided.h"

#include "pmpi/p2p.h"

void rs_accessed(const struct rs_mpi_call *call, MPI_Count put_count, MPI_Datatype put_type,
                 MPI_Count got_count, MPI_Datatype got_type)
{
    rs_count_on_comm(call);
    if (call->rank == MPI_PROC_NULL)
        return;
    uint64_t put = rs_bytes(call, put_count, put_type);
    uint64_t got = rs_bytes(call, got_count, got_type);
    if (put_count != RS_NOTHING)
        rs_credit_sent(call, call->use, put);
    if (got_count != RS_NOTHING)
        rs_credit_received(call, call->use, got);
    if (call->counted)
        rs_pair_count(call->thread, call->peer, RS_PAIR_RMA, put + got);
    rs_notify_message(call, RS_TRANSFER_ONE_SIDED, call->peer, 0, put + got, 0);
}

#include "pmpi/call.h"

const struct rs_sync *rs_sync;

void rs_mpi_stamp(struct rs_site *site, bool has_handle)
{
    uint64_t stamp = rs_site_stamp(site->function);
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    if (!rs_mpi_detours() && !rs_observed.calls_or_transfers && !rs_sync &&
        (!has_handle || rs_memo_of(site)->epoch == rs_comm_epoch_now()))
        site->stamp = stamp;
}

void rs_notify_observers(struct rs_thread *thread, const struct rs_transfer *transfer)
{
    RS_NOTIFY(transfer, (thread, transfer));
}

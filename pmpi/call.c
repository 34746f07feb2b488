#include "pmpi/call.h"

const struct rs_sync *rs_sync;

void rs_notify_observers(struct rs_thread *thread, const struct rs_transfer *transfer)
{
    RS_NOTIFY(transfer, (thread, transfer));
}

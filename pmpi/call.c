#include "pmpi/call.h"

const struct rs_sync *rs_sync;

void rs_notify_transfer(struct rs_thread *thread, const struct rs_transfer *transfer)
{
    RS_NOTIFY(transfer, (thread, transfer));
}

#include "pmpi/file.h"

#include "pmpi/status.h"

/* A call with nothing to transfer may leave its status unwritten. */
static uint64_t transferred(uint64_t asked, const MPI_Status *status)
{
    uint64_t bytes = asked && status ? rs_status_bytes(status) : asked;
    return bytes < asked ? bytes : asked;
}

void rs_file_done(struct rs_mpi_call call, enum rs_direction way, MPI_Count count,
                  MPI_Datatype type, const MPI_Status *status)
{
    rs_credit(&call, way, transferred(rs_bytes(&call, count, type), status));
}

/* The site may be another thread's. Its bytes are only ever added here, so atomics keep them. */
static void credit_later(struct rs_thread *thread, struct rs_site *site,
                         struct rs_comm_use_row *use, enum rs_direction way, uint64_t bytes)
{
    if (site->muted)
        return;
    bool written = way == RS_SENT;
    uint64_t *sizes = written ? site->sizes->sent : site->sizes->received;
    __atomic_fetch_add(written ? &site->row->bytes_sent : &site->row->bytes_recv, bytes,
                       __ATOMIC_RELAXED);
    __atomic_fetch_add(&sizes[rs_size_bucket(bytes)], 1, __ATOMIC_RELAXED);
    *(written ? &use->bytes_sent : &use->bytes_recv) += bytes;
    thread->row->bytes += bytes;
}

void rs_file_completed(struct rs_thread *thread, const struct rs_posted *request,
                       const MPI_Status *status)
{
    const struct rs_origin *origin = &request->origin;
    if (origin->kind & RS_STATUS_IS_STALE) {
        rs_site_mark(origin->site, RS_CALL_BYTES_ESTIMATED);
        status = NULL;
    }
    credit_later(thread, origin->site, rs_use_row(thread, origin->use->comm),
                 (origin->kind & RS_REQUEST_KINDS) == RS_REQUEST_WRITE ? RS_SENT : RS_RECEIVED,
                 transferred(request->bytes, status));
}

void rs_file_begun(struct rs_mpi_call call, MPI_Count count, MPI_Datatype type)
{
    rs_comm_of(&call)->split_site = call.route->origin.site;
    rs_comm_of(&call)->split_bytes = rs_bytes(&call, count, type);
}

void rs_file_ended(struct rs_mpi_call call, enum rs_direction way, const MPI_Status *status)
{
    struct rs_comm *file = rs_comm_of(&call);
    if (file->split_site)
        credit_later(call.route->origin.thread, file->split_site, call.route->origin.use, way,
                     transferred(file->split_bytes, status));
    file->split_site = NULL;
}

#include "pmpi/file.h"

#include "pmpi/status.h"

/* A call with nothing to transfer may leave its status unwritten. */
static uint64_t transferred(uint64_t asked, const MPI_Status *status)
{
    uint64_t bytes = asked && status ? rs_status_bytes(status) : asked;
    return bytes < asked ? bytes : asked;
}

void rs_file_done(const struct rs_mpi_call *call, enum rs_request_kind kind, MPI_Count count,
                  MPI_Datatype type, const MPI_Status *status)
{
    uint64_t bytes = transferred(rs_bytes(call, count, type), status);
    rs_count_on_comm(call);
    if (kind == RS_REQUEST_WRITE)
        rs_credit_sent(call, call->use, bytes);
    else
        rs_credit_received(call, call->use, bytes);
}

void rs_file_posted(const struct rs_mpi_call *call, enum rs_request_kind kind, MPI_Count count,
                    MPI_Datatype type, MPI_Request handle)
{
    rs_count_on_comm(call);
    rs_request_new(call, (rs_word)handle, kind, 0, rs_bytes(call, count, type));
}

/* The site may be another thread's. Its bytes are only ever added here, so atomics keep them. */
static void credit_later(struct rs_thread *thread, struct rs_site *site,
                         struct rs_comm_use_row *use, enum rs_request_kind kind, uint64_t bytes)
{
    if (site->muted)
        return;
    bool written = kind == RS_REQUEST_WRITE;
    uint64_t *sizes = written ? site->sizes->sent : site->sizes->received;
    __atomic_fetch_add(written ? &site->row->bytes_sent : &site->row->bytes_recv, bytes,
                       __ATOMIC_RELAXED);
    __atomic_fetch_add(&sizes[rs_size_bucket(bytes)], 1, __ATOMIC_RELAXED);
    *(written ? &use->bytes_sent : &use->bytes_recv) += bytes;
    thread->row->bytes += bytes;
}

void rs_file_completed(struct rs_thread *thread, const struct rs_request *request,
                       const MPI_Status *status)
{
    credit_later(thread, request->site, rs_use_row(thread, request->use->comm), request->kind,
                 transferred(request->bytes, status));
}

void rs_file_begun(const struct rs_mpi_call *call, MPI_Count count, MPI_Datatype type)
{
    rs_count_on_comm(call);
    call->view->comm->split_site = call->site;
    call->view->comm->split_bytes = rs_bytes(call, count, type);
}

void rs_file_ended(const struct rs_mpi_call *call, enum rs_request_kind kind,
                   const MPI_Status *status)
{
    struct rs_comm *file = call->view->comm;
    rs_count_on_comm(call);
    if (file->split_site)
        credit_later(call->thread, file->split_site, call->use, kind,
                     transferred(file->split_bytes, status));
    file->split_site = NULL;
}

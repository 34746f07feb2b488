#include "pmpi/file.h"

#include "pmpi/awaited.h"
#include "pmpi/status.h"

/* A call with nothing to transfer may leave its status unwritten. */
static uint64_t transferred(uint64_t asked, const MPI_Status *status)
{
    uint64_t bytes = asked && status ? rs_status_bytes(status) : asked;
    return bytes < asked ? bytes : asked;
}

static enum rs_file_step step_of(enum rs_direction way)
{
    return way == RS_SENT ? RS_FILE_WRITING : RS_FILE_READING;
}

static bool is_collective(const struct rs_mpi_call *call)
{
    return call->route->function->core.traits & RS_TRAIT_COLLECTIVE;
}

void rs_file_used(struct rs_mpi_call call, enum rs_file_step step, const struct rs_comm *file,
                  const char *name)
{
    struct rs_file_call told = {step, file ? file->file : NULL, name, call.counted,
                                .ticks = call.ticks};
    RS_NOTIFY(file_call, (&told));
}

void rs_file_entering(struct rs_mpi_call call, MPI_File closing, const char *name)
{
    const struct rs_comm *file = call.route->held ? rs_comm_of(&call) : NULL;
    rs_file_used(call, RS_FILE_ENTERING,
                 closing ? rs_comm_find(RS_FILE_HANDLE, (rs_word)closing) : file, name);
}

void rs_file_opened(struct rs_mpi_call call, const char *name, MPI_File made)
{
    struct rs_file_call told = {RS_FILE_OPENING, NULL, name, call.counted, .ticks = call.ticks};
    RS_NOTIFY(file_call, (&told));
    struct rs_comm *file = rs_comm_find(RS_FILE_HANDLE, (rs_word)made);
    if (file)
        file->file = told.file;
}

static void tell_request(const struct rs_comm *file, enum rs_direction way, bool counted,
                         uint64_t bytes, uint64_t ticks)
{
    struct rs_file_call told = {step_of(way), file->file, NULL, counted, true, bytes, ticks};
    RS_NOTIFY(file_call, (&told));
}

void rs_file_done(struct rs_mpi_call call, enum rs_direction way, MPI_Count count,
                  MPI_Datatype type, const MPI_Status *status)
{
    uint64_t bytes = transferred(rs_bytes(&call, count, type), status);
    rs_credit(&call, way, bytes);
    if (!is_collective(&call)) /* it makes this rank late for the next collective, as work does */
        call.route->origin.thread->outside_mark -= call.ticks;
    tell_request(rs_comm_of(&call), way, call.counted, bytes, call.ticks);
}

void rs_file_posted(struct rs_mpi_call call, enum rs_direction way, MPI_Count count,
                    MPI_Datatype type, MPI_Request handle)
{
    unsigned kind = RS_HOLDS_COMM | (way == RS_SENT ? RS_REQUEST_WRITE : RS_REQUEST_READ);
    struct rs_posted *request =
        rs_request_new(&call, (rs_word)handle, kind, rs_bytes(&call, count, type));
    rs_comm_hold(request->comm = rs_comm_of(&call));
    request->transfer = is_collective(&call) ? rs_meeting(request->comm) : (struct rs_transfer){0};
    request->outside_kiloticks = rs_outside_kiloticks(call.route->origin.thread);
    rs_file_used(call, step_of(way), request->comm, NULL);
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
    enum rs_direction way =
        (origin->kind & RS_REQUEST_KINDS) == RS_REQUEST_WRITE ? RS_SENT : RS_RECEIVED;
    uint64_t bytes = transferred(request->bytes, status);
    credit_later(thread, origin->site, rs_use_row(thread, origin->use->comm), way, bytes);
    tell_request(request->comm, way, !origin->site->muted, bytes, 0);
}

void rs_file_begun(struct rs_mpi_call call, enum rs_direction way, MPI_Count count,
                   MPI_Datatype type)
{
    rs_comm_of(&call)->split_site = call.route->origin.site;
    rs_comm_of(&call)->split_bytes = rs_bytes(&call, count, type);
    rs_file_used(call, step_of(way), rs_comm_of(&call), NULL);
    rs_met(call, rs_comm_of(&call));
}

void rs_file_ended(struct rs_mpi_call call, enum rs_direction way, const MPI_Status *status)
{
    struct rs_comm *file = rs_comm_of(&call);
    rs_met(call, file);
    if (!file->split_site)
        return;
    uint64_t bytes = transferred(file->split_bytes, status);
    credit_later(call.route->origin.thread, file->split_site, call.route->origin.use, way, bytes);
    tell_request(file, way, !file->split_site->muted, bytes, call.ticks);
    file->split_site = NULL;
}

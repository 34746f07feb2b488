#include "sources/io/calls.h"

#include "core/activity.h"
#include "core/record.h"
#include "core/slow.h"
#include "sources/io/rows.h"

#include <aio.h>
#include <dirent.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { AT_POSITION = -1 }; /* as preadv2 has it */

/* The use of a descriptor. It is counted if there is a row. */
struct use {
    struct rs_thread *thread;
    struct rs_file_use_row *row;
};

static struct use use_of(int descriptor)
{
    struct rs_thread *thread = rs_slow_depth ? NULL : rs_io_thread();
    if (!thread || (unsigned)descriptor >= RS_IO_DESCRIPTORS)
        return (struct use){0};
    struct rs_descriptor *entry = &rs_descriptors[descriptor];
    struct rs_file_block *file = __atomic_load_n(&entry->file, __ATOMIC_ACQUIRE);
    /* What is first met within MPI is MPI's own, or serves its file calls. */
    enum rs_file_layer layer =
        thread->row->in_flight.communicating ? RS_LAYER_BENEATH_MPI : RS_LAYER_SYSTEM;
    if (!file || (file == &rs_no_file && RS_GET(entry->layer) > layer)) {
        if ((layer == RS_LAYER_BENEATH_MPI && !RS_GET(rs_mpi_has_files)) || !rs_files_are_ours())
            return (struct use){thread, NULL};
        file = rs_file_of_descriptor(descriptor, layer);
    }
    struct rs_file_use_row *row = rs_io_row(thread, file, RS_GET(entry->layer));
    if (row && row != RS_GET(entry->row) && row->layer == RS_LAYER_SYSTEM &&
        rs_clock_uses_counter) {
        __atomic_store_n(&entry->row, row, __ATOMIC_SEQ_CST);
        if (__atomic_load_n(&entry->file, __ATOMIC_SEQ_CST) != file)
            RS_SET(entry->row, NULL);
    }
    return (struct use){thread, row};
}

/* A call that is shown in flight and timed, unless it lies beneath MPI. */
struct timing {
    struct rs_thread *thread; /* NULL if it is not */
    struct rs_span span;
    uint64_t end, ticks;
};

RS_INLINE struct rs_in_flight shown(uint32_t block)
{
    return (struct rs_in_flight){.call = block, .peer = RS_PEER_NONE, .activity = RS_ACTIVITY_IO};
}

static void begin(struct timing *timing, struct rs_thread *thread,
                  const struct rs_io_function *function, uint32_t file)
{
    timing->thread = NULL;
    if (!thread || thread->row->in_flight.communicating)
        return;
    timing->thread = thread;
    /* This is a signal handler, or the program has jumped out of a file call, never to end it. */
    if (thread->row->in_flight.activity == RS_ACTIVITY_IO)
        thread->row->in_flight = thread->row->enclosing = (struct rs_in_flight){0};
    struct rs_io_thread_block *block = rs_io_own.block;
    memcpy(block->function, function->name, sizeof block->function);
    block->file = file;
    rs_span_begin(thread, &timing->span, shown(block->block.id), rs_ticks());
}

static void begin_on(struct timing *timing, struct use use, const struct rs_io_function *function)
{
    begin(timing, use.row ? use.thread : NULL, function, use.row ? use.row->file : 0);
}

static void end(struct timing *timing)
{
    if (!timing->thread)
        return;
    timing->end = rs_ticks();
    timing->ticks = rs_span_withdraw(timing->thread, &timing->span, timing->end);
}

/* Gives the call's time to one of a row's sums, and to the thread. */
static void charge(const struct timing *timing, uint64_t *sum)
{
    struct rs_thread *thread = timing->thread;
    if (!thread)
        return;
    rs_io_charge(sum, timing->ticks, timing->end);
    rs_io_add(&thread->row->ticks[RS_ACTIVITY_IO], timing->ticks);
}

RS_INLINE void note_order(struct rs_descriptor *entry, struct rs_file_traffic *traffic,
                          intptr_t offset, uint64_t bytes)
{
    uint64_t ahead = offset == AT_POSITION ? 0 : offset - RS_GET(entry->position);
    if (RS_UNLIKELY(ahead != RS_GET(entry->end_ahead))) {
        rs_io_add(&traffic->seeks, 1);
        RS_SET(entry->end_ahead, ahead);
    }
    if (offset == AT_POSITION)
        RS_SET(entry->position, RS_GET(entry->position) + bytes);
    else
        RS_SET(entry->end_ahead, ahead + bytes);
}

static void count_request(struct use use, int descriptor, enum rs_io_way way, intptr_t offset,
                          intptr_t result)
{
    uint64_t bytes = result > 0 ? (uint64_t)result : 0;
    if (use.row && use.row->layer == RS_LAYER_SYSTEM)
        rs_io_add(&rs_io_own.bin->bytes[way], bytes);
    else if (use.thread || rs_slow_depth || rs_io_own.is_foreign || rs_record->paused_since)
        __atomic_fetch_add(&rs_io_other_bytes[way], bytes, __ATOMIC_RELAXED);
    if (!use.row)
        return;
    rs_io_count(&use.row->traffic[way], bytes);
    note_order(&rs_descriptors[descriptor], &use.row->traffic[way], offset, bytes);
}

static intptr_t transfer(RS_IO_PARAMETERS, int descriptor, enum rs_io_way way, intptr_t offset)
{
    struct use use = use_of(descriptor);
    struct timing timing;
    begin_on(&timing, use, function);
    intptr_t result = RS_IO_FORWARD();
    end(&timing);
    if (use.row)
        charge(&timing, &use.row->traffic[way].ticks);
    count_request(use, descriptor, way, offset, function->gives_int ? (int)result : result);
    return result;
}

static RS_NOINLINE intptr_t end_unusually(struct rs_file_traffic *traffic,
                                          struct rs_descriptor *entry, enum rs_io_way way,
                                          intptr_t offset, intptr_t result, int64_t ticks)
{
    uint64_t bytes = result > 0 ? result : 0;
    rs_io_charge(&traffic->ticks, ticks > 0 ? ticks : 0, rs_ticks());
    rs_io_add(&rs_io_own.totals->ticks[RS_ACTIVITY_IO], ticks > 0 ? ticks : 0);
    rs_io_add(&rs_io_own.bin->bytes[way], bytes);
    rs_io_count(traffic, bytes);
    note_order(entry, traffic, offset, bytes);
    return result;
}

/* `transfer` in a third of the instructions, for a thread that is in no call or span and was the
 * descriptor's last user, in the same region. With nothing to restore, it needs no span. */
RS_INLINE intptr_t transfer_again(RS_IO_PARAMETERS, int descriptor, enum rs_io_way way,
                                  intptr_t offset, rs_io_code *otherwise)
{
    struct rs_thread_row *totals = rs_io_own.totals;
    if (RS_UNLIKELY(!totals || (unsigned)descriptor >= RS_IO_DESCRIPTORS))
        return otherwise(a, b, c, d, e, function);
    struct rs_descriptor *entry = &rs_descriptors[(unsigned)descriptor];
    struct rs_file_use_row *row = __atomic_load_n(&entry->row, __ATOMIC_ACQUIRE);
    if (RS_UNLIKELY(!row || row->block.thread != totals->block.thread ||
                    row->region != totals->region ||
                    (totals->in_flight.call | totals->in_flight.activity | rs_slow_depth)))
        return otherwise(a, b, c, d, e, function);

    row->way = way;
    totals->in_flight = shown(row->block.id);
    /* By a clock that stands still during the file calls of any signal handler. */
    uint64_t start = (totals->call_start = rs_counter_ticks()) - totals->ticks[RS_ACTIVITY_IO];
    __asm__("" : "+r"(start)); /* one register to save, not two */
    intptr_t result = RS_IO_FORWARD();
    uint64_t now = rs_counter_ticks(), ticks = now - totals->ticks[RS_ACTIVITY_IO] - start;
    totals->in_flight = (struct rs_in_flight){0};
    totals->call_start = 0;
    if (RS_UNLIKELY((uintptr_t)result > INT_MAX || (int64_t)ticks < 0 || now >= rs_io_own.bin_end))
        return end_unusually(&row->traffic[way], entry, way, offset, result, (int64_t)ticks);
    struct rs_io_bin *bin = rs_io_own.bin;
    rs_io_add(&totals->ticks[RS_ACTIVITY_IO], ticks);
    rs_io_add(&row->traffic[way].ticks, ticks);
    rs_io_add(&bin->ticks, ticks);
    rs_io_add(&bin->bytes[way], result);
    rs_io_count(&row->traffic[way], result);
    note_order(entry, &row->traffic[way], offset, result);
    return result;
}

/* fileno would set errno for a stream in memory. */
static int descriptor_of_stream(intptr_t stream)
{
    return stream ? ((FILE *)stream)->_fileno : -1;
}

#define TRANSFER(name, ...) \
    static RS_NOINLINE intptr_t first_##name(RS_IO_PARAMETERS) \
    { \
        return transfer(a, b, c, d, e, function, __VA_ARGS__); \
    } \
    intptr_t rs_io_##name(RS_IO_PARAMETERS) \
    { \
        return transfer_again(a, b, c, d, e, function, __VA_ARGS__, first_##name); \
    }

TRANSFER(read, (int)a, RS_READ, AT_POSITION)
TRANSFER(write, (int)a, RS_WRITE, AT_POSITION)
TRANSFER(read_at, (int)a, RS_READ, d)
TRANSFER(write_at, (int)a, RS_WRITE, d)
TRANSFER(stream_read, descriptor_of_stream(a), RS_READ, AT_POSITION)
TRANSFER(stream_write, descriptor_of_stream(a), RS_WRITE, AT_POSITION)

/* Older releases print through a stream, whose writes are counted beneath. */
intptr_t rs_io_print(RS_IO_PARAMETERS)
{
    return strverscmp(gnu_get_libc_version(), "2.37") < 0 ? RS_IO_FORWARD()
                                                          : first_write(a, b, c, d, e, function);
}

/* Counts one end of a copy, after which the kernel has advanced the offset, if there is one. */
static void count_end(struct use use, int descriptor, enum rs_io_way way, intptr_t offset,
                      intptr_t result)
{
    count_request(use, descriptor, way,
                  offset && result > 0 ? *(const off_t *)offset - result : AT_POSITION, result);
}

/* A copy is a read and a write. Its time is the write's, if that is to a file. */
static intptr_t copy(RS_IO_PARAMETERS, intptr_t last, const intptr_t ends[RS_IO_WAYS][2])
{
    struct use uses[] = {use_of((int)ends[RS_READ][0]), use_of((int)ends[RS_WRITE][0])};
    enum rs_io_way timed = uses[RS_WRITE].row ? RS_WRITE : RS_READ;
    struct timing timing;
    begin_on(&timing, uses[timed], function);
    intptr_t result = RS_IO_CALL(function->next, last);
    end(&timing);
    if (uses[timed].row)
        charge(&timing, &uses[timed].row->traffic[timed].ticks);
    for (enum rs_io_way way = RS_READ; way < RS_IO_WAYS; way++)
        count_end(uses[way], (int)ends[way][0], way, ends[way][1], result);
    return result;
}

intptr_t rs_io_send(RS_IO_PARAMETERS)
{
    return copy(a, b, c, d, e, function, (intptr_t)function, (const intptr_t[][2]){{b, c}, {a, 0}});
}

intptr_t rs_io_copy(RS_IO_PARAMETERS, intptr_t flags)
{
    return copy(a, b, c, d, e, function, flags, (const intptr_t[][2]){{a, b}, {c, d}});
}

static intptr_t wait_for(RS_IO_PARAMETERS, int descriptor, enum rs_io_way way)
{
    struct use use = use_of(descriptor);
    struct timing timing;
    begin_on(&timing, use, function);
    intptr_t result = RS_IO_FORWARD();
    end(&timing);
    if (use.row)
        charge(&timing, &use.row->traffic[way].ticks);
    return result;
}

intptr_t rs_io_sync(RS_IO_PARAMETERS)
{
    return wait_for(a, b, c, d, e, function, (int)a, RS_WRITE);
}

/* glibc notes the operation in the request, with a high bit for the 64-bit forms. */
static int operation_of(const struct aiocb *request)
{
    return request->aio_lio_opcode & 127;
}

intptr_t rs_io_await(RS_IO_PARAMETERS)
{
    const struct aiocb *const *requests = (const struct aiocb *const *)a;
    for (int index = 0; index < (int)b; index++)
        if (requests[index])
            return wait_for(a, b, c, d, e, function, requests[index]->aio_fildes,
                            operation_of(requests[index]) == LIO_READ ? RS_READ : RS_WRITE);
    return RS_IO_FORWARD();
}

intptr_t rs_io_awaited(RS_IO_PARAMETERS)
{
    const struct aiocb *request = (const struct aiocb *)a;
    intptr_t result = RS_IO_FORWARD();
    int operation = operation_of(request);
    if (operation == LIO_READ || operation == LIO_WRITE)
        count_request(use_of(request->aio_fildes), request->aio_fildes,
                      operation == LIO_READ ? RS_READ : RS_WRITE, request->aio_offset, result);
    return result;
}

static int descriptor_of(RS_IO_PARAMETERS)
{
    if (function->stream)
        return descriptor_of_stream(RS_IO_ARGUMENT(function->stream));
    if (function->directory)
        return a ? dirfd((DIR *)a) : -1;
    return (int)RS_IO_ARGUMENT(function->descriptor);
}

static void count_meta(const struct timing *timing, struct rs_file_use_row *row)
{
    if (!row)
        return;
    rs_io_add(&row->meta_calls, 1);
    charge(timing, &row->meta_ticks);
}

static intptr_t meta(RS_IO_PARAMETERS, struct use use)
{
    struct timing timing;
    begin_on(&timing, use, function);
    intptr_t result = RS_IO_FORWARD();
    end(&timing);
    count_meta(&timing, use.row);
    return result;
}

/* Beneath MPI, a descriptor is named by its first transfer only. */
static struct use meta_use_of(int descriptor)
{
    return rs_self && rs_self->row->in_flight.communicating ? (struct use){0} : use_of(descriptor);
}

intptr_t rs_io_on_descriptor(RS_IO_PARAMETERS)
{
    return meta(a, b, c, d, e, function, meta_use_of(descriptor_of(a, b, c, d, e, function)));
}

intptr_t rs_io_control(RS_IO_PARAMETERS)
{
    int command = (int)b;
    bool locks = command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK ||
                 command == F_OFD_SETLKW;
    return locks ? rs_io_on_descriptor(a, b, c, d, e, function) : RS_IO_FORWARD();
}

intptr_t rs_io_seek(RS_IO_PARAMETERS)
{
    int descriptor = descriptor_of(a, b, c, d, e, function);
    intptr_t result = meta(a, b, c, d, e, function, meta_use_of(descriptor));
    if (result < 0 || rs_slow_depth || (unsigned)descriptor >= RS_IO_DESCRIPTORS)
        return result;
    struct rs_descriptor *entry = &rs_descriptors[descriptor];
    /* Asking for the position moves nothing, although ours was a guess for an inherited file. */
    if (b != 0 || (int)c != SEEK_CUR)
        RS_SET(entry->end_ahead, RS_GET(entry->end_ahead) + RS_GET(entry->position) - result);
    RS_SET(entry->position, result);
    return result;
}

static void forget(int first, unsigned last)
{
    if (!rs_slow_depth && first >= 0)
        rs_descriptors_forget((unsigned)first, last);
}

static void note_stream(int descriptor, intptr_t stream)
{
    if (!rs_slow_depth && (unsigned)descriptor < RS_IO_DESCRIPTORS)
        RS_SET(rs_descriptors[descriptor].stream, (FILE *)stream);
}

/* Forgets first: once the number is free, another thread may be given it. */
intptr_t rs_io_close(RS_IO_PARAMETERS)
{
    int descriptor = descriptor_of(a, b, c, d, e, function);
    bool counts = (unsigned)descriptor < RS_IO_DESCRIPTORS &&
                  RS_GET(rs_descriptors[descriptor].file) && rs_files_are_ours();
    struct use use = counts ? meta_use_of(descriptor) : (struct use){0};
    forget(descriptor, descriptor);
    if (function->stream)
        note_stream(descriptor, 0);
    return meta(a, b, c, d, e, function, use);
}

/* Its flush and its close are measured beneath it. This is for streams with other methods. */
intptr_t rs_io_close_stream(RS_IO_PARAMETERS)
{
    int descriptor = descriptor_of_stream(a);
    note_stream(descriptor, 0);
    intptr_t result = RS_IO_FORWARD();
    forget(descriptor, descriptor);
    return result;
}

static intptr_t forgetting(RS_IO_PARAMETERS, int first, unsigned last)
{
    forget(first, last);
    intptr_t result = RS_IO_FORWARD();
    forget(first, last);
    return result;
}

intptr_t rs_io_replace(RS_IO_PARAMETERS)
{
    return forgetting(a, b, c, d, e, function, (int)b, (unsigned)b);
}

intptr_t rs_io_close_range(RS_IO_PARAMETERS)
{
    return forgetting(a, b, c, d, e, function, (int)a, (unsigned)b);
}

intptr_t rs_io_close_from(RS_IO_PARAMETERS)
{
    return forgetting(a, b, c, d, e, function, (int)a < 0 ? 0 : (int)a, UINT_MAX);
}

/* A call that takes a path. Which file that is, if any, is known only afterwards. */
struct path_call {
    struct timing timing;
    int directory;
    const char *path;
};

static intptr_t call_with_path(RS_IO_PARAMETERS, struct path_call *call)
{
    struct rs_thread *thread = rs_slow_depth ? NULL : rs_io_thread();
    if (thread && (thread->row->in_flight.communicating || !rs_files_are_ours()))
        thread = NULL;
    call->directory = function->descriptor ? (int)RS_IO_ARGUMENT(function->descriptor) : AT_FDCWD;
    call->path = (const char *)RS_IO_ARGUMENT(function->path);
    if (thread) {
        RS_SET(rs_io_state(thread)->directory, call->directory);
        RS_SET(rs_io_state(thread)->path, call->path);
    }
    begin(&call->timing, thread, function, 0);
    intptr_t result = RS_IO_FORWARD();
    end(&call->timing);
    if (thread && !rs_files_are_ours()) /* a signal handler has forked */
        call->timing.thread = NULL;
    return result;
}

/* A failed call's path may be no valid pointer. */
static void count_path_call(const struct path_call *call, bool failed)
{
    if (!call->timing.thread)
        return;
    struct rs_file_block *file =
        failed ? rs_failed_file : rs_file_of_path(call->directory, call->path ? call->path : "", 0);
    count_meta(&call->timing, rs_io_row(call->timing.thread, file, RS_LAYER_SYSTEM));
}

intptr_t rs_io_on_path(RS_IO_PARAMETERS)
{
    struct path_call call;
    intptr_t result = call_with_path(a, b, c, d, e, function, &call);
    count_path_call(&call, (int)result != 0);
    return result;
}

static void count_open(const struct path_call *call, int descriptor)
{
    forget(descriptor, descriptor);
    if (descriptor < 0)
        count_path_call(call, true);
    if (descriptor < 0 || !call->timing.thread)
        return;
    struct rs_file_use_row *row = rs_io_row(
        call->timing.thread, rs_file_of_descriptor(descriptor, RS_LAYER_SYSTEM), RS_LAYER_SYSTEM);
    if (row)
        rs_io_add(&row->opens, 1);
    count_meta(&call->timing, row);
}

intptr_t rs_io_open(RS_IO_PARAMETERS)
{
    struct path_call call;
    intptr_t result = call_with_path(a, b, c, d, e, function, &call);
    count_open(&call, (int)result);
    return result;
}

intptr_t rs_io_open_directory(RS_IO_PARAMETERS)
{
    struct path_call call;
    intptr_t result = call_with_path(a, b, c, d, e, function, &call);
    count_open(&call, result ? dirfd((DIR *)result) : -1);
    return result;
}

intptr_t rs_io_open_stream(RS_IO_PARAMETERS)
{
    int replaced = descriptor_of_stream(RS_IO_ARGUMENT(function->stream));
    note_stream(replaced, 0);
    struct path_call call;
    intptr_t result = call_with_path(a, b, c, d, e, function, &call);
    forget(replaced, replaced);
    count_open(&call, descriptor_of_stream(result));
    if (call.timing.thread)
        note_stream(descriptor_of_stream(result), result);
    return result;
}

intptr_t rs_io_adopt(RS_IO_PARAMETERS)
{
    intptr_t result = RS_IO_FORWARD();
    if (meta_use_of(descriptor_of_stream(result)).row)
        note_stream((int)a, result);
    return result;
}

/* The measures of calls.h that read, write or wait for data. */
#include "core/record.h"
#include "core/slow.h"
#include "sources/io/calls.h"
#include "sources/io/use.h"

#include <aio.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { AT_POSITION = -1 }; /* as preadv2 has it */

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

static void count_request(struct rs_io_use use, int descriptor, enum rs_io_way way, intptr_t offset,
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

/* Forwards the call, and gives its time to reading or writing. */
static intptr_t timed(RS_IO_PARAMETERS, struct rs_io_use use, enum rs_io_way way)
{
    struct rs_io_timing timing;
    rs_io_begin_on(&timing, use, function);
    intptr_t result = RS_IO_FORWARD();
    rs_io_end(&timing);
    if (use.row)
        rs_io_credit_time(&timing, &use.row->traffic[way].ticks);
    return result;
}

RS_INLINE bool is_unexamined(const struct rs_file_use_row *row, enum rs_io_way way)
{
    return row->traffic[way].bytes < RS_BYTES_EXAMINED;
}

/* Tells text files from others. The kernel has just moved these bytes, so they are there. */
static void examine(struct rs_file_use_row *row, enum rs_io_way way, const struct iovec *parts,
                    size_t moved)
{
    size_t room = RS_BYTES_EXAMINED - row->traffic[way].bytes, binary = 0;
    for (size_t left = moved < room ? moved : room; left; parts++) {
        const unsigned char *bytes = parts->iov_base;
        size_t count = parts->iov_len < left ? parts->iov_len : left;
        for (size_t i = 0; i < count; i++)
            binary += bytes[i] > '~' || (bytes[i] < ' ' && (bytes[i] < '\t' || bytes[i] > '\r'));
        left -= count;
    }
    row->binary_bytes += binary;
}

static intptr_t transfer(RS_IO_PARAMETERS, int descriptor, enum rs_io_way way, intptr_t offset)
{
    struct rs_io_use use = rs_io_use_of(descriptor);
    intptr_t result = timed(a, b, c, d, e, function, use, way);
    /* A format is no buffer, and a read may overwrite its own vectors. */
    bool has_bytes = way == RS_WRITE ? function->measure != rs_io_print : !function->has_vectors;
    if (use.row && is_unexamined(use.row, way) && result > 0 && has_bytes)
        examine(use.row, way,
                function->has_vectors ? (void *)b : &(struct iovec){(void *)b, result}, result);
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
                    row->region != totals->region || is_unexamined(row, way) ||
                    (totals->in_flight.call | totals->in_flight.activity | rs_slow_depth)))
        return otherwise(a, b, c, d, e, function);

    row->way = way;
    totals->in_flight = rs_io_shown(row->block.id);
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
TRANSFER(stream_read, rs_io_descriptor_of_stream(a), RS_READ, AT_POSITION)
TRANSFER(stream_write, rs_io_descriptor_of_stream(a), RS_WRITE, AT_POSITION)

/* Older releases print through a stream, whose writes are counted beneath. */
intptr_t rs_io_print(RS_IO_PARAMETERS)
{
    return strverscmp(gnu_get_libc_version(), "2.37") < 0 ? RS_IO_FORWARD()
                                                          : first_write(a, b, c, d, e, function);
}

/* Counts one end of a copy, after which the kernel has advanced the offset, if there is one. */
static void count_end(struct rs_io_use use, int descriptor, enum rs_io_way way, intptr_t offset,
                      intptr_t result)
{
    count_request(use, descriptor, way,
                  offset && result > 0 ? *(const off_t *)offset - result : AT_POSITION, result);
}

/* A copy is a read and a write. Its time is the write's, if that is to a file. */
static intptr_t copy(RS_IO_PARAMETERS, intptr_t last, const intptr_t ends[RS_IO_WAYS][2])
{
    struct rs_io_use uses[] = {rs_io_use_of((int)ends[RS_READ][0]),
                               rs_io_use_of((int)ends[RS_WRITE][0])};
    enum rs_io_way timed = uses[RS_WRITE].row ? RS_WRITE : RS_READ;
    struct rs_io_timing timing;
    rs_io_begin_on(&timing, uses[timed], function);
    intptr_t result = RS_IO_CALL(function->next, last);
    rs_io_end(&timing);
    if (uses[timed].row)
        rs_io_credit_time(&timing, &uses[timed].row->traffic[timed].ticks);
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

intptr_t rs_io_sync(RS_IO_PARAMETERS)
{
    return timed(a, b, c, d, e, function, rs_io_use_of((int)a), RS_WRITE);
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
            return timed(a, b, c, d, e, function, rs_io_use_of(requests[index]->aio_fildes),
                         operation_of(requests[index]) == LIO_READ ? RS_READ : RS_WRITE);
    return RS_IO_FORWARD();
}

intptr_t rs_io_awaited(RS_IO_PARAMETERS)
{
    const struct aiocb *request = (const struct aiocb *)a;
    intptr_t result = RS_IO_FORWARD();
    int operation = operation_of(request);
    if (operation == LIO_READ || operation == LIO_WRITE)
        count_request(rs_io_use_of(request->aio_fildes), request->aio_fildes,
                      operation == LIO_READ ? RS_READ : RS_WRITE, request->aio_offset, result);
    return result;
}

/* The measures of calls.h that move no data: opening, closing, seeking and their like. */
#include "core/slow.h"
#include "sources/io/calls.h"
#include "sources/io/use.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

static int descriptor_of(RS_IO_PARAMETERS)
{
    if (function->stream)
        return rs_io_descriptor_of_stream(RS_IO_ARGUMENT(function->stream));
    if (function->directory)
        return a ? dirfd((DIR *)a) : -1;
    return (int)RS_IO_ARGUMENT(function->descriptor);
}

static void count_meta(const struct rs_io_timing *timing, struct rs_file_use_row *row)
{
    if (!row)
        return;
    rs_io_add(&row->meta_calls, 1);
    rs_io_credit_time(timing, &row->meta_ticks);
}

static intptr_t meta(RS_IO_PARAMETERS, struct rs_io_use use)
{
    struct rs_io_timing timing;
    rs_io_begin_on(&timing, use, function);
    intptr_t result = RS_IO_FORWARD();
    rs_io_end(&timing);
    count_meta(&timing, use.row);
    return result;
}

/* Beneath MPI, a descriptor is named by its first transfer only. */
static struct rs_io_use meta_use_of(int descriptor)
{
    return rs_self && rs_self->row->in_flight.communicating ? (struct rs_io_use){0}
                                                            : rs_io_use_of(descriptor);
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
    struct rs_io_use use = counts ? meta_use_of(descriptor) : (struct rs_io_use){0};
    forget(descriptor, descriptor);
    if (function->stream)
        note_stream(descriptor, 0);
    return meta(a, b, c, d, e, function, use);
}

/* Its flush and its close are measured beneath it. This is for streams with other methods. */
intptr_t rs_io_close_stream(RS_IO_PARAMETERS)
{
    int descriptor = rs_io_descriptor_of_stream(a);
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
    struct rs_io_timing timing;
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
    rs_io_begin(&call->timing, thread, function, 0);
    intptr_t result = RS_IO_FORWARD();
    rs_io_end(&call->timing);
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
    int replaced = rs_io_descriptor_of_stream(RS_IO_ARGUMENT(function->stream));
    note_stream(replaced, 0);
    struct path_call call;
    intptr_t result = call_with_path(a, b, c, d, e, function, &call);
    forget(replaced, replaced);
    count_open(&call, rs_io_descriptor_of_stream(result));
    if (call.timing.thread)
        note_stream(rs_io_descriptor_of_stream(result), result);
    return result;
}

intptr_t rs_io_adopt(RS_IO_PARAMETERS)
{
    intptr_t result = RS_IO_FORWARD();
    if (meta_use_of(rs_io_descriptor_of_stream(result)).row)
        note_stream((int)a, result);
    return result;
}

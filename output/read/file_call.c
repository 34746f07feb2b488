#include "output/read/file_call.h"

const struct rs_file_block *rs_view_file(const struct rs_view *view, uint32_t id)
{
    const struct rs_file_block *file =
        rs_view_block(view, id, RS_BLOCK_FILE, offsetof(struct rs_file_block, path));
    return file && rs_block_text(&file->block, file->path) ? file : NULL;
}

static rs_text path_of(const struct rs_view *view, uint32_t id)
{
    const struct rs_file_block *file = rs_view_file(view, id);
    return rs_intern(file ? file->path : NULL);
}

struct rs_file_place rs_file_call_of(const struct rs_view *view, const struct rs_thread_row *thread)
{
    struct rs_file_place place = {0};
    if (thread->in_flight.activity != RS_ACTIVITY_IO)
        return place;
    const struct rs_file_use_row *row =
        RS_VIEW_GET(view, thread->in_flight.call, RS_BLOCK_FILE_USE, struct rs_file_use_row);
    if (row)
        return (struct rs_file_place){rs_intern(row->way == RS_READ ? "read" : "write"),
                                      path_of(view, row->file)};
    RS_VIEW_EACH (view, RS_BLOCK_IO_THREAD, struct rs_io_thread_block, io) {
        if (io->block.thread != thread->block.thread)
            continue;
        if (io->block.id == thread->in_flight.call)
            place.function = rs_intern_format("%.*s", (int)sizeof io->function, io->function);
        place.path = path_of(view, io->file);
        if (!place.path && io->path_start == thread->call_start)
            place.path = rs_intern_format("%.*s", (int)sizeof io->path, io->path);
    }
    return place;
}

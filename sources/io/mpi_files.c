#include "sources/io/mpi_files.h"

#include "core/slow.h"
#include "sources/io/rows.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The name must be the one that MPI's descriptors have. MPI has just walked this path, so the
 * kernel knows it. A prefix such as "lustre:" chooses MPI's driver. */
static RS_NOINLINE struct rs_file_block *opened(const char *name)
{
    RS_WAITING_PATH(NULL);
    char path[PATH_MAX];
    const char *colon = strchr(name, ':');
    bool found = realpath(name, path) || (colon && realpath(colon + 1, path));
    return rs_file_of_path(AT_FDCWD, found ? path : name, RS_FILE_OPENED | RS_FILE_OF_MPI);
}

static void count_transfer(const struct rs_file_call *call, struct rs_file_use_row *row)
{
    enum rs_io_way way = call->step == RS_FILE_READING ? RS_READ : RS_WRITE;
    rs_io_charge(&row->traffic[way].ticks, call->ticks, rs_ticks());
    if (!call->is_request)
        return;
    rs_io_count(&row->traffic[way], call->bytes);
    rs_io_add(&rs_io_own.bin->bytes[way], call->bytes);
    __atomic_fetch_sub(&rs_io_other_bytes[way], call->bytes, __ATOMIC_RELAXED);
}

void rs_io_mpi_call(struct rs_file_call *call)
{
    if (call->step == RS_FILE_OPENING && call->name)
        call->file = opened(call->name);
    struct rs_thread *thread = call->counted ? rs_io_thread() : NULL;
    if (!thread)
        return;
    struct rs_file_block *file = call->step == RS_FILE_FAILURE ? rs_failed_file : call->file;
    if (!file)
        file = call->name ? rs_file_of_path(AT_FDCWD, call->name, 0) : rs_other_file;
    if (call->step == RS_FILE_ENTERING) {
        rs_io_own.block->file = file->block.id;
        return;
    }
    struct rs_file_use_row *row = rs_io_row(thread, file, RS_LAYER_MPI);
    if (row && call->step >= RS_FILE_READING) {
        count_transfer(call, row);
    } else if (row) {
        row->opens += call->step == RS_FILE_OPENING;
        row->meta_calls++;
        rs_io_charge(&row->meta_ticks, call->ticks, rs_ticks());
    }
}

#include "output/stages/io/uses.h"

#include "output/read/file_call.h"

#include <string.h>

/* The loader reads a little of each library past us, and so does the C library of its own files. */
static const uint64_t least_unseen[RS_IO_WAYS] = {[RS_READ] = 256 << 10, [RS_WRITE] = 4 << 10};

static uint64_t examined(const struct rs_file_traffic *traffic)
{
    return traffic->bytes < RS_BYTES_EXAMINED ? traffic->bytes : RS_BYTES_EXAMINED;
}

static void add_row(struct rs_file_figures *sum, const struct rs_rank *rank,
                    const struct rs_file_use_row *row)
{
    const struct rs_file_traffic *read = &row->traffic[RS_READ], *written = &row->traffic[RS_WRITE];
    const uint64_t requests[RS_IO_WAYS] = {rs_requests_of(read), rs_requests_of(written)};
    for (enum rs_io_way way = RS_READ; way < RS_IO_WAYS; way++)
        for (size_t size = 0; size < RS_REQUEST_CLASSES; size++)
            sum->sizes[way][size] +=
                row->layer == RS_LAYER_BENEATH_MPI ? 0 : row->traffic[way].requests[size];
    if (row->layer == RS_LAYER_MPI) {
        sum->mpi_requests += requests[RS_READ] + requests[RS_WRITE];
    } else {
        sum->system_reads += requests[RS_READ];
        sum->system_writes += requests[RS_WRITE];
        sum->system_bytes_read += read->bytes;
        sum->system_bytes_written += written->bytes;
        sum->seeks += read->seeks + written->seeks;
        sum->examined_bytes += examined(read) + examined(written);
        sum->binary_bytes += row->binary_bytes;
    }
    if (row->layer == RS_LAYER_BENEATH_MPI)
        return;
    sum->opens += row->opens;
    sum->meta_calls += row->meta_calls;
    sum->reads += requests[RS_READ];
    sum->writes += requests[RS_WRITE];
    sum->bytes_read += read->bytes;
    sum->bytes_written += written->bytes;
    sum->read_time += rs_rank_seconds(rank, read->ticks);
    sum->write_time += rs_rank_seconds(rank, written->ticks);
    sum->meta_time += rs_rank_seconds(rank, row->meta_ticks);
}

static struct rs_file_use *use_of(struct rs_index *uses, const char *path, rs_text region)
{
    const rs_text key[] = {rs_intern(path), region};
    struct rs_file_use *use = rs_index_at(uses, key, sizeof key);
    use->path = key[0];
    use->region = region;
    return use;
}

static void describe(struct rs_file_use *use, const struct rs_file_block *file)
{
    if (*file->system != '?')
        use->file_system = rs_intern_format("%.*s", (int)sizeof file->system, file->system);
    if (file->flags & RS_FILE_DIRECTORY_SUM || strcmp(file->path, RS_FILE_OTHER) == 0)
        use->quality |= RS_QUALITY_FOLDED;
    if (file->flags & RS_FILE_INCOMPLETE)
        use->quality |= RS_QUALITY_DROPPED;
}

static void add_unseen(struct rs_index *uses, const struct rs_unseen_io_block *unseen)
{
    uint64_t bytes[RS_IO_WAYS];
    for (enum rs_io_way way = RS_READ; way < RS_IO_WAYS; way++)
        bytes[way] = unseen->bytes[way] >= least_unseen[way] ? unseen->bytes[way] : 0;
    if (!bytes[RS_READ] && !bytes[RS_WRITE])
        return;
    struct rs_file_use *use = use_of(uses, RS_FILE_UNSEEN, 0);
    use->quality = RS_QUALITY_UNSEEN;
    use->figures.system_bytes_read = use->figures.bytes_read = bytes[RS_READ];
    use->figures.system_bytes_written = use->figures.bytes_written = bytes[RS_WRITE];
}

struct rs_index rs_file_uses(const struct rs_rank *rank, bool by_region)
{
    struct rs_index uses = {.value_size = sizeof(struct rs_file_use)};
    RS_VIEW_EACH (rank->view, RS_BLOCK_FILE_USE, struct rs_file_use_row, row) {
        const struct rs_file_block *file = rs_view_file(rank->view, row->file);
        rs_text region = by_region ? rs_rank_path(rank, row->region) : 0;
        if (!file || (by_region && !region))
            continue;
        struct rs_file_use *use = use_of(&uses, file->path, region);
        describe(use, file);
        add_row(&use->figures, rank, row);
    }
    if (!by_region)
        RS_VIEW_EACH (rank->view, RS_BLOCK_UNSEEN_IO, struct rs_unseen_io_block, unseen)
            add_unseen(&uses, unseen);
    return uses;
}

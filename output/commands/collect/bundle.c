#include "output/commands/collect/bundle.h"

#include "base/command/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t brief_size(const struct rs_block *block)
{
    if (block->kind == RS_BLOCK_WAIT_SAMPLES)
        return sizeof(struct rs_wait_samples_block);
    return block->kind >= RS_CORE_KINDS ? sizeof *block : block->filled;
}

void *rs_pack(const struct rs_view *view, bool brief, size_t *length)
{
    const char *record = (const char *)view->header;
    struct rs_record_header *packed = rs_allocate(view->header->used, 1);
    *packed = *view->header;
    packed->used = sizeof *packed;
    size_t offset = sizeof *packed;
    for (uint32_t id = 1; id <= view->block_count; id++) {
        const struct rs_block *block = (const struct rs_block *)(record + offset);
        struct rs_block *copy = (struct rs_block *)((char *)packed + packed->used);
        uint32_t filled = brief ? (uint32_t)brief_size(block) : block->filled;
        memcpy(copy, block, filled);
        copy->filled = filled;
        copy->size = (filled + RS_BLOCK_ALIGNMENT - 1) / RS_BLOCK_ALIGNMENT * RS_BLOCK_ALIGNMENT;
        packed->used += copy->size;
        offset += block->size;
    }
    *length = packed->used;
    return packed;
}

static bool write_records(struct rs_run *run, FILE *out)
{
    for (size_t i = 0; i < run->count; i++) {
        struct rs_loaded loaded;
        run->records[i].refused = !rs_found_load(&run->records[i], &loaded);
        if (run->records[i].refused)
            continue;
        size_t size;
        void *packed = rs_pack(&loaded.view, false, &size);
        uint64_t length = size;
        fwrite(&length, sizeof length, 1, out);
        fwrite(packed, 1, size, out);
        free(packed);
        rs_loaded_free(&loaded);
    }
    errno = ENOENT; /* if every record has gone meanwhile */
    return fflush(out) == 0 && !ferror(out) && ftell(out) > 0 && fsync(fileno(out)) == 0;
}

bool rs_bundle_write(struct rs_run *run, const char *path, const char *temporary)
{
    unlink(temporary);
    int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool written = false;
    if (file >= 0) {
        FILE *out = rs_checked(fdopen(file, "w"));
        written = write_records(run, out);
        written = fclose(out) == 0 && written && rename(temporary, path) == 0;
        int error = errno;
        if (!written)
            unlink(temporary);
        errno = error;
    }
    return written;
}

#include "output/reduce/spill.h"

#include "base/command/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MEMORY_BYTES = 64 << 20, BUFFER_BYTES = 256 << 10 };

struct rs_spill {
    struct rs_spills *spills;
    struct rs_spill *next;
    char *memory; /* the start of the data */
    size_t kept, capacity, length, position;
    FILE *file; /* the rest; NULL while there is none */
    char *buffer;
    size_t file_position;
    bool is_reading;
};

struct rs_spill *rs_spill_new(struct rs_spills *spills)
{
    struct rs_spill *spill = rs_allocate(1, sizeof *spill);
    *spill = (struct rs_spill){.spills = spills, .next = spills->first};
    return spills->first = spill;
}

static FILE *open_file(const char *directory)
{
    char *path = rs_format("%s/.rankscope-spill-XXXXXX", directory);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    free(path);
    return descriptor < 0 ? NULL : fdopen(descriptor, "w+");
}

static bool move_in_file(struct rs_spill *spill, size_t position, void *data, size_t size,
                         bool reads)
{
    const char *directory = spill->spills->directory;
    if (spill->spills->error)
        return false;
    if (!spill->file && ((directory && *directory && (spill->file = open_file(directory))) ||
                         (spill->file = open_file(getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir))))
        setvbuf(spill->file, spill->buffer = rs_allocate(1, BUFFER_BYTES), _IOFBF, BUFFER_BYTES);
    bool is_there = position == spill->file_position && reads == spill->is_reading;
    spill->file_position = position + size;
    spill->is_reading = reads;
    if (spill->file && (is_there || fseeko(spill->file, (off_t)position, SEEK_SET) == 0) &&
        (reads ? fread(data, size, 1, spill->file) : fwrite(data, size, 1, spill->file)) == 1)
        return true;
    spill->spills->error = errno ? errno : EIO;
    return false;
}

size_t rs_spill_write(struct rs_spill *spill, const void *data, size_t size)
{
    size_t start = spill->length;
    spill->length += size;
    if (!size)
        return start;
    if (start > spill->kept || spill->spills->in_memory + size > MEMORY_BYTES) {
        move_in_file(spill, start - spill->kept, (void *)data, size, false);
        return start;
    }
    if (spill->length > spill->capacity)
        spill->memory = rs_checked(realloc(spill->memory, spill->capacity = 2 * spill->length));
    memcpy(spill->memory + start, data, size);
    spill->kept += size;
    spill->spills->in_memory += size;
    return start;
}

void rs_spill_seek(struct rs_spill *spill, size_t position)
{
    spill->position = position;
}

bool rs_spill_read(struct rs_spill *spill, void *data, size_t size)
{
    size_t start = spill->position, kept = start < spill->kept ? spill->kept - start : 0;
    kept = kept < size ? kept : size;
    spill->position += size;
    if (kept)
        memcpy(data, spill->memory + start, kept);
    if (kept == size ||
        (spill->position <= spill->length &&
         move_in_file(spill, start + kept - spill->kept, (char *)data + kept, size - kept, true)))
        return true;
    memset(data, 0, size);
    return false;
}

void rs_spills_free(struct rs_spills *spills)
{
    for (struct rs_spill *spill; (spill = spills->first); free(spill)) {
        spills->first = spill->next;
        if (spill->file)
            fclose(spill->file);
        free(spill->buffer);
        free(spill->memory);
    }
}

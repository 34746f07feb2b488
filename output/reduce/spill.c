#include "output/reduce/spill.h"

#include "base/command/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MEMORY_BYTES = 512 << 10 };

struct rs_spill {
    struct rs_spill *next;
    const char *directory;
    FILE *file; /* NULL while all fits in memory */
    int error;
    size_t length, position;
    char memory[MEMORY_BYTES]; /* the start of the data */
    char buffer[MEMORY_BYTES]; /* the file's, which holds the rest */
};

struct rs_spill *rs_spill_new(const char *directory, struct rs_spill *list)
{
    struct rs_spill *spill = rs_allocate(1, sizeof *spill);
    spill->next = list;
    spill->directory = directory;
    return spill;
}

static void open_file(struct rs_spill *spill)
{
    char *path = rs_format("%s/.rankscope-spill-XXXXXX", spill->directory);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0) {
        spill->error = errno;
    } else {
        unlink(path);
        spill->file = rs_checked(fdopen(descriptor, "w+"));
        setvbuf(spill->file, spill->buffer, _IOFBF, sizeof spill->buffer);
    }
    free(path);
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

void rs_spill_write(struct rs_spill *spill, const void *data, size_t size)
{
    size_t kept = smaller(size, MEMORY_BYTES - spill->length);
    if (kept)
        memcpy(spill->memory + spill->length, data, kept);
    spill->length += kept;
    if (kept == size || spill->error)
        return;
    if (!spill->file)
        open_file(spill);
    if (spill->file && fwrite_unlocked((const char *)data + kept, size - kept, 1, spill->file) != 1)
        spill->error = errno;
}

void rs_spill_rewind(struct rs_spill *spill)
{
    spill->position = 0;
    if (spill->file && !spill->error && fseek(spill->file, 0, SEEK_SET) != 0)
        spill->error = errno;
}

bool rs_spill_read(struct rs_spill *spill, void *data, size_t size)
{
    size_t kept = smaller(size, spill->length - spill->position);
    if (kept)
        memcpy(data, spill->memory + spill->position, kept);
    spill->position += kept;
    if (spill->error || kept == size || !spill->file)
        return kept == size && !spill->error;
    if (fread_unlocked((char *)data + kept, size - kept, 1, spill->file) == 1)
        return true;
    spill->error = ferror(spill->file) ? errno : 0;
    return false;
}

int rs_spills_close(struct rs_spill *list)
{
    int error = 0;
    while (list) {
        struct rs_spill *next = list->next;
        error = error ? error : list->error;
        if (list->file)
            fclose(list->file);
        free(list);
        list = next;
    }
    return error;
}

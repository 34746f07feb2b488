#include "output/hdf5/checksums.h"

#include "base/command/memory.h"

#include <endian.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

enum { BLOCK_BYTES = 16384, BUFFER_BYTES = 8 * BLOCK_BYTES };

static const char mark[8] = "\x89RSCRC\0\n";

int rs_append_checksums(const char *path)
{
    FILE *file = fopen(path, "r+e");
    if (!file)
        return errno;
    setvbuf(file, NULL, _IONBF, 0);

    uint32_t *sums = NULL;
    size_t count = 0, capacity = 0;
    uint64_t length = 0;
    unsigned char *buffer = rs_allocate(1, BUFFER_BYTES);
    for (size_t size; (size = fread(buffer, 1, BUFFER_BYTES, file)) > 0; length += size)
        for (size_t at = 0; at < size; at += BLOCK_BYTES) {
            sums = rs_reserve(sums, &capacity, count + 1, sizeof *sums);
            sums[count++] = htole32((uint32_t)crc32_z(
                0, buffer + at, size - at < BLOCK_BYTES ? size - at : BLOCK_BYTES));
        }
    length = htole64(length);
    errno = 0;
    int failed = ferror(file) || !sums || fwrite(mark, sizeof mark, 1, file) != 1 ||
                 fwrite(sums, sizeof *sums, count, file) != count ||
                 fwrite(&length, sizeof length, 1, file) != 1 ||
                 fwrite(mark, sizeof mark, 1, file) != 1;
    failed |= fclose(file) != 0;
    int error = errno ? errno : EIO;
    free(sums);
    free(buffer);
    return failed ? error : 0;
}

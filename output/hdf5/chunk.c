/* Shuffling turns a chunk into planes, one for each byte of the values. The low planes of measured
 * times are noise, on which deflate is slowest and gains nothing, so they are stored as they are.
 */
#include "output/hdf5/chunk.h"

#include "base/command/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <zlib.h>

enum { CHUNK_BYTES = RS_CHUNK_ROWS * 8, SAMPLE = 1024, NOISE_VALUES = 224 };

struct rs_packer {
    z_stream stream;
    uint8_t plane[RS_CHUNK_ROWS];
    uint8_t packed[2 * CHUNK_BYTES];
};

struct rs_packer *rs_packer_new(void)
{
    struct rs_packer *packer = rs_allocate(1, sizeof *packer);
    return rs_checked(deflateInit(&packer->stream, RS_DEFLATE_LEVEL) == Z_OK ? packer : NULL);
}

void rs_packer_free(struct rs_packer *packer)
{
    deflateEnd(&packer->stream);
    free(packer);
}

/* Whether the plane begins with nearly every byte value, and not by counting through them. */
static bool is_noise(const uint8_t *plane, size_t count)
{
    if (count < SAMPLE)
        return false;
    bool seen[UINT8_MAX + 1] = {false};
    size_t values = 0, even_steps = 0;
    for (size_t i = 2; i < SAMPLE; i++) {
        values += !seen[plane[i]];
        seen[plane[i]] = true;
        even_steps += (uint8_t)(plane[i] - plane[i - 1]) == (uint8_t)(plane[i - 1] - plane[i - 2]);
    }
    return values >= NOISE_VALUES && even_steps < SAMPLE / 8;
}

const void *rs_pack_chunk(struct rs_packer *packer, const void *values, size_t count, size_t width,
                          size_t *packed_size)
{
    z_stream *stream = &packer->stream;
    deflateReset(stream);
    stream->next_out = packer->packed;
    stream->avail_out = sizeof packer->packed;
    for (size_t byte = 0; byte < width; byte++) {
        for (size_t i = 0; i < count; i++)
            packer->plane[i] = ((const uint8_t *)values)[i * width + byte];
        deflateParams(stream, is_noise(packer->plane, count) ? Z_NO_COMPRESSION : RS_DEFLATE_LEVEL,
                      Z_DEFAULT_STRATEGY);
        stream->next_in = packer->plane;
        stream->avail_in = (uInt)count;
        deflate(stream, byte + 1 < width ? Z_NO_FLUSH : Z_FINISH);
    }
    *packed_size = sizeof packer->packed - stream->avail_out;
    return packer->packed;
}

#include "output/reduce/piece.h"

#include "base/command/memory.h"
#include "output/hdf5/group.h"

#include <endian.h>
#include <stdlib.h>
#include <zlib.h>

enum { SAMPLE = 1024, NOISE_VALUES = 224, RAW_WINDOW_BITS = -14, MEMORY_LEVEL = 7 };
enum { PLANE_OVERHEAD = 64, LANES = 8, FEWEST_DEFLATED = 8 };

struct rs_packer {
    z_stream stream;
    uint8_t planes[LANES][RS_CHUNK_ROWS + 64]; /* not a power of two apart, for the cache's sake */
};

struct rs_packer *rs_packer_new(void)
{
    struct rs_packer *packer = rs_allocate(1, sizeof *packer);
    int result = deflateInit2(&packer->stream, RS_DEFLATE_LEVEL, Z_DEFLATED, RAW_WINDOW_BITS,
                              MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    return rs_checked(result == Z_OK ? packer : NULL);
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

/* The low planes of measured times are noise, on which deflate is slowest and gains nothing. */
static uint8_t *pack_plane(z_stream *stream, uint8_t *plane, uint16_t count, uint8_t *out)
{
    if (count < FEWEST_DEFLATED || is_noise(plane, count)) {
        const uint16_t stored[] = {htole16(count), htole16((uint16_t)~count)};
        *out++ = 0;
        return mempcpy(mempcpy(out, stored, sizeof stored), plane, count);
    }
    stream->next_in = plane;
    stream->avail_in = count;
    stream->next_out = out;
    stream->avail_out = 2U * count + PLANE_OVERHEAD;
    deflate(stream, Z_FULL_FLUSH);
    return stream->next_out;
}

void rs_piece_pack(struct rs_packer *packer, const struct rs_piece *head, const char *rows,
                   struct rs_parcel *parcel)
{
    size_t start = parcel->length, row_size = head->row_size, count = head->count;
    struct rs_piece *piece = rs_parcel_add(
        parcel, sizeof *head + row_size * (sizeof *head->planes + 2 * count + PLANE_OVERHEAD));
    *piece = *head;
    uint8_t *parts = (uint8_t *)(piece->planes + row_size), *end = parts;
    for (size_t byte = 0; byte < row_size; byte += LANES) {
        size_t lanes = row_size - byte < LANES ? row_size - byte : LANES;
        for (size_t row = 0; row < count; row++)
            for (size_t lane = 0; lane < lanes; lane++)
                packer->planes[lane][row] = (uint8_t)rows[row * row_size + byte + lane];
        for (size_t lane = 0; lane < lanes; lane++) {
            end = pack_plane(&packer->stream, packer->planes[lane], (uint16_t)count, end);
            piece->planes[byte + lane] = (struct rs_plane){
                (uint32_t)(end - parts), (uint32_t)adler32_z(1, packer->planes[lane], count)};
        }
    }
    parcel->length = start;
    rs_parcel_add(parcel, (size_t)(end - (uint8_t *)piece));
}

static uint32_t start_of(const struct rs_piece *piece, size_t plane)
{
    return plane ? piece->planes[plane - 1].end : 0;
}

void rs_pieces_join(struct rs_piece *const pieces[], size_t count, size_t offset, size_t width,
                    struct rs_parcel *chunk)
{
    static const uint8_t zlib_head[] = {0x78, 0x01}, last_block[] = {0x03, 0x00};
    size_t size = sizeof zlib_head + sizeof last_block + sizeof(uint32_t);
    for (size_t i = 0; i < count; i++)
        size += start_of(pieces[i], offset + width) - start_of(pieces[i], offset);
    chunk->length = 0;
    char *end = mempcpy(rs_parcel_add(chunk, size), zlib_head, sizeof zlib_head);
    chunk->length = size;
    uLong checksum = 1;
    for (size_t plane = offset; plane < offset + width; plane++)
        for (size_t i = 0; i < count; i++) {
            const struct rs_piece *piece = pieces[i];
            const char *parts = (const char *)(piece->planes + piece->row_size);
            end = mempcpy(end, parts + start_of(piece, plane),
                          piece->planes[plane].end - start_of(piece, plane));
            checksum = adler32_combine(checksum, piece->planes[plane].checksum, piece->count);
        }
    memcpy(mempcpy(end, last_block, sizeof last_block), &(uint32_t){htobe32((uint32_t)checksum)},
           sizeof(uint32_t));
}

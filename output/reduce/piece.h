/* Rows, compressed on their own node so that the root can make HDF5's chunks without inflating
 * them.
 *
 * HDF5's shuffle filter turns a chunk into planes, one for each byte of the values, and its deflate
 * filter makes a zlib stream of those. A piece has each plane of its rows deflated apart and ended
 * on a byte. Such parts can be strung together in any order, and their checksums combined. */
#ifndef RS_OUTPUT_REDUCE_PIECE_H
#define RS_OUTPUT_REDUCE_PIECE_H

#include "output/reduce/link.h"

/* Its rows lie within one chunk. The planes' parts follow it, in order. */
struct rs_piece {
    int64_t first;
    uint32_t table, count, row_size, unused;
    struct rs_plane {
        uint32_t end; /* of its part, from the start of the first */
        uint32_t checksum;
    } planes[];
};

struct rs_packer *rs_packer_new(void);
void rs_packer_free(struct rs_packer *packer);

/* Appends the piece to a parcel. */
void rs_piece_pack(struct rs_packer *packer, const struct rs_piece *head, const char *rows,
                   struct rs_parcel *parcel);

/* Replaces a parcel's bytes with the chunk of the column at `offset` in the rows of the pieces. */
void rs_pieces_join(struct rs_piece *const pieces[], size_t count, size_t offset, size_t width,
                    struct rs_parcel *chunk);

#endif

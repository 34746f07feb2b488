/* Makes chunks that HDF5's shuffle and deflate filters read, several times faster than they do. */
#ifndef RS_OUTPUT_HDF5_CHUNK_H
#define RS_OUTPUT_HDF5_CHUNK_H

#include <stddef.h>

enum { RS_CHUNK_ROWS = 16384, RS_DEFLATE_LEVEL = 1 };

struct rs_packer *rs_packer_new(void);
void rs_packer_free(struct rs_packer *packer);

/* Packs 1 to RS_CHUNK_ROWS values of 1 to 8 bytes. The result lasts until the next call. */
const void *rs_pack_chunk(struct rs_packer *packer, const void *values, size_t count, size_t width,
                          size_t *packed_size);

#endif

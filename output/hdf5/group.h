/* A table in the HDF5 file: a group with a dataset for each column (see docs/file-format.md). */
#ifndef RS_OUTPUT_HDF5_GROUP_H
#define RS_OUTPUT_HDF5_GROUP_H

#include "output/hdf5/column.h"

enum { RS_CHUNK_ROWS = 16384, RS_DEFLATE_LEVEL = 1 };

struct rs_file;

/* A table of fewer than RS_CHUNK_ROWS rows has one chunk of just its size. */
struct rs_group *rs_group_create(struct rs_file *file, const char *name, const char *description,
                                 const struct rs_column *columns, size_t column_count,
                                 int64_t rows);

/* The chunk has been shuffled and deflated. */
void rs_group_write_chunk(struct rs_group *group, size_t column, int64_t first_row,
                          const void *chunk, size_t size);

/* What a text column's codes stand for. */
void rs_group_write_strings(struct rs_group *group, size_t column, const char **strings,
                            size_t count);

void rs_group_close(struct rs_group *group);

#endif

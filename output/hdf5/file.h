/* The HDF5 file while it is written. After its first failure, every function does nothing. */
#ifndef RS_OUTPUT_HDF5_FILE_H
#define RS_OUTPUT_HDF5_FILE_H

#include "output/hdf5/column.h"

#include <stdbool.h>

enum { RS_FORMAT_VERSION = 1 };

/* Writes into the existing file at `path`, which must outlive it. With NULL, it starts as failed.
 */
struct rs_file *rs_file_create(const char *path);

/* Root attributes. */
void rs_file_set_text(struct rs_file *file, const char *name, const char *value);
void rs_file_set_integer(struct rs_file *file, const char *name, int64_t value);
void rs_file_set_real(struct rs_file *file, const char *name, double value);

/* It has the root attributes already, and takes the rows of its tables. */
struct rs_digest *rs_file_digest(const struct rs_file *file);

/* The dataset /summary. */
void rs_file_set_summary(struct rs_file *file, const char *summary);

/* Frees it, once its groups are closed. Returns 0, or the errno of the first failure. */
int rs_file_close(struct rs_file *file);

#endif

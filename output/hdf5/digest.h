/* The digest: a copy, as JSON, of the root attributes and of a few small tables. It follows the
 * HDF5 data, so that a site can index a file quickly and without trusting HDF5 with it. */
#ifndef RS_OUTPUT_HDF5_DIGEST_H
#define RS_OUTPUT_HDF5_DIGEST_H

#include "output/hdf5/column.h"

struct rs_digest *rs_digest_new(void);
void rs_digest_free(struct rs_digest *digest);

/* A root attribute. `value` points to one of that type. */
void rs_digest_set(struct rs_digest *digest, const char *name, enum rs_column_type type,
                   const void *value);

/* NULL unless the digest has a table of this name. The columns must outlive it. */
struct rs_digest_table *rs_digest_table(struct rs_digest *digest, const char *name,
                                        const struct rs_column *columns, size_t column_count);
void rs_digest_add_row(struct rs_digest_table *table, const void *row);

/* Appends it to a closed file. Returns 0, or an errno. */
int rs_digest_append(struct rs_digest *digest, const char *path);

#endif

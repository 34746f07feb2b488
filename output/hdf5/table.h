/* A table of the profile, written as its rows arrive. The job closes its tables and reports
 * failures to write, so callers check nothing. */
#ifndef RS_OUTPUT_HDF5_TABLE_H
#define RS_OUTPUT_HDF5_TABLE_H

#include "output/hdf5/column.h"

struct rs_file;
struct rs_table;

void rs_table_append(struct rs_table *table, const void *row);

/* Leaves a table without rows out of the file. */
void rs_table_omit(struct rs_table *table);

/* For the merge. `file` must be set by the first row. */
struct rs_table *rs_table_new(struct rs_table **list, struct rs_file *const *file, const char *name,
                              const char *description, const struct rs_column *columns,
                              size_t column_count);
void rs_tables_close(struct rs_table *list);

#endif

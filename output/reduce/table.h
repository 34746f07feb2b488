/* A table of the profile (see hdf5/column.h). The job reports failures, so callers check nothing.
 *
 *     table = RS_JOB_TABLE(job, "name", "what a row is", columns);
 *     rs_table_append(table, &(struct row){...}); */
#ifndef RS_OUTPUT_REDUCE_TABLE_H
#define RS_OUTPUT_REDUCE_TABLE_H

#include "output/hdf5/column.h"

struct rs_table;

void rs_table_append(struct rs_table *table, const void *row);

/* In `begin`: an int64 column counts the rows that this node has appended to `other`, up to one of
 * the same rank. In the file it will count those of all nodes. */
void rs_table_refer(struct rs_table *table, const char *column, const struct rs_table *other);

/* On the root: leaves a table without rows out of the file. */
void rs_table_omit(struct rs_table *table);

#endif

/* Brings every node's rows into the root's file, compressed on the way. */
#ifndef RS_OUTPUT_REDUCE_ROWS_H
#define RS_OUTPUT_REDUCE_ROWS_H

#include "output/reduce/tables.h"

struct rs_file;

/* Collective, once the tables' places have come down. `file` is NULL but on the root. Other nodes
 * go on until the root closes the link; the root returns false if it broke. */
bool rs_rows_deliver(struct rs_tables *tables, struct rs_file *file);

#endif

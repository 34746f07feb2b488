/* On the root: joins pieces into chunks, and puts each in the file as soon as it is whole. */
#ifndef RS_OUTPUT_REDUCE_ASSEMBLY_H
#define RS_OUTPUT_REDUCE_ASSEMBLY_H

#include "output/reduce/piece.h"
#include "output/reduce/tables.h"

struct rs_file;

/* The tables have been laid out. */
struct rs_assembly *rs_assembly_begin(const struct rs_tables *tables, struct rs_file *file,
                                      struct rs_packer *packer);

/* Pieces may come in any order. It takes over the bytes, and leaves the parcel empty. */
void rs_assembly_add(struct rs_assembly *assembly, struct rs_parcel *piece);

/* Frees it. Returns whether every row has come. */
bool rs_assembly_end(struct rs_assembly *assembly);

#endif

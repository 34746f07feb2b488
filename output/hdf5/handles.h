/* What file.c lends to group.c; no other part of Rankscope sees HDF5. */
#ifndef RS_OUTPUT_HDF5_HANDLES_H
#define RS_OUTPUT_HDF5_HANDLES_H

#include "base/command/index.h"

#include <hdf5.h>

struct rs_file {
    hid_t root, strings; /* the file, and its group /strings */
    hid_t text_type, text_transfer, scalar, group_options;
    struct rs_index string_lists; /* their paths, by the addresses of their interned strings */
    struct rs_digest *digest;
    const char *path;
    int error;
    size_t unflushed; /* bytes of chunks */
};

/* Passes on the result of an HDF5 call, and fails the file if it is negative. */
hid_t rs_file_check(struct rs_file *file, hid_t result);

void rs_file_annotate(struct rs_file *file, hid_t object, const char *name, const char *text);

#endif

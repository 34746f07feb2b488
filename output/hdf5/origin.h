/* Tells our profiles from other files. */
#ifndef RS_OUTPUT_HDF5_ORIGIN_H
#define RS_OUTPUT_HDF5_ORIGIN_H

#include "output/read/strings.h"

#include <stdbool.h>

struct rs_file_origin {
    rs_text run;
    bool is_snapshot;
};

/* False unless the file is a profile. It is not changed, or locked. */
bool rs_file_read_origin(const char *path, struct rs_file_origin *origin);

#endif

/* A record's files, and the file call that a thread of a live or killed process was in. */
#ifndef RS_OUTPUT_READ_FILE_CALL_H
#define RS_OUTPUT_READ_FILE_CALL_H

#include "base/formats/io.h"
#include "output/read/strings.h"
#include "output/read/view.h"

/* NULL unless the block is a file's, with a whole path. */
const struct rs_file_block *rs_view_file(const struct rs_view *view, uint32_t id);

/* Either is empty if there is no such call, or it is unknown. One of MPI's has only a path here. */
struct rs_file_place {
    rs_text function, path;
};

struct rs_file_place rs_file_call_of(const struct rs_view *view,
                                     const struct rs_thread_row *thread);

#endif

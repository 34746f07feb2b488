/* The file call that a thread of a live or killed process was in. */
#ifndef RS_OUTPUT_READ_FILE_CALL_H
#define RS_OUTPUT_READ_FILE_CALL_H

#include "output/read/strings.h"
#include "output/read/view.h"

/* Either is empty if there is no such call, or it is unknown. One of MPI's has only a path here. */
struct rs_file_place {
    rs_text function, path;
};

struct rs_file_place rs_file_call_of(const struct rs_view *view,
                                     const struct rs_thread_row *thread);

#endif

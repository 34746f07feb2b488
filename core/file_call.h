/* What MPI's wrappers tell sources of a file call, through the hook file_call. */
#ifndef RS_CORE_FILE_CALL_H
#define RS_CORE_FILE_CALL_H

#include <stdbool.h>
#include <stdint.h>

enum rs_file_step {
    RS_FILE_ENTERING, /* before any counted call */
    RS_FILE_FAILURE,
    RS_FILE_OPENING, /* also if it is not counted; the hook sets `file` */
    RS_FILE_METADATA,
    RS_FILE_READING,
    RS_FILE_WRITING,
};

/* A nonblocking transfer comes twice: with its start's time, and later as a request. */
struct rs_file_call {
    enum rs_file_step step;
    void *file;       /* as the hook gave it; may be NULL */
    const char *name; /* in its place, for a function that takes one */
    bool counted, is_request;
    uint64_t bytes, ticks;
};

#endif

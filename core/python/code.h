/* The function, file and line of a Python frame. Safe in a signal handler. */
#ifndef RS_CORE_PYTHON_CODE_H
#define RS_CORE_PYTHON_CODE_H

#include "core/python/frames.h"

/* Of a longer name or path, the end is kept. */
enum { RS_PYTHON_NAME_SIZE = 128, RS_PYTHON_FILE_SIZE = 512 };

struct rs_python_place {
    uint32_t line;       /* 0 for an instruction that has none */
    uint32_t lines_used; /* how much of the code's table of lines decided that */
    bool is_internal;    /* code that the interpreter has made up, and shows in no traceback */
    char name[RS_PYTHON_NAME_SIZE], file[RS_PYTHON_FILE_SIZE]; /* UTF-8 */
};

/* For a frame that has code. False if that is not sound. */
bool rs_python_describe(const struct rs_python_layout *layout, struct rs_python_memory *memory,
                        const struct rs_python_frame *frame, struct rs_python_place *place);

/* A hash of all that rs_python_describe would read, by direct reads. Python gives the address of
 * code that it has freed to the next, and so with its names, so only their content tells them
 * apart.
 */
uint64_t rs_python_fingerprint(const struct rs_python_layout *layout,
                               const struct rs_python_frame *frame, size_t lines_used);

#endif

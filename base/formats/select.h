/* rankscope-select INCLUDE EXCLUDE judges functions for a process that knows only their addresses.
 * It reads questions from its standard input, a socket, and answers each with a struct rs_verdict.
 * It ends when nothing has been asked for a while, to give its memory back to the job. */
#ifndef RS_BASE_FORMATS_SELECT_H
#define RS_BASE_FORMATS_SELECT_H

#include "base/formats/record.h"

#include <limits.h>

struct rs_question {
    uint64_t address; /* as in struct rs_code */
    _Alignas(struct rs_module_block) char module[sizeof(struct rs_module_block) + PATH_MAX];
};

#endif

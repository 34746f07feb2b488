/* From a thread's registers and a copy of its stack to its frames. For one thread at a time. */
#ifndef RS_SOURCES_STACKS_UNWIND_H
#define RS_SOURCES_STACKS_UNWIND_H

#include "base/formats/stacks.h"
#include "sources/stacks/cursor.h"

struct rs_stack_frame {
    struct rs_frame frame; /* as the record has it, without a caller */
    /* The rest is as in the process, and 0 in an interpreter's frame. */
    uintptr_t address;
    uintptr_t function; /* its first address; 0 for code that has no unwind entry */
    uintptr_t stack_pointer;
};

struct rs_unwound_stack {
    unsigned depth;
    unsigned flags;                                   /* enum rs_stack_flag */
    struct rs_stack_frame frames[RS_MAX_STACK_DEPTH]; /* innermost first */
};

/* Whatever fails, the frames so far stand, and the stack is marked as cut. */
void rs_unwind(const struct rs_registers *registers, const struct rs_stack_copy *copy,
               struct rs_unwound_stack *stack);

#endif

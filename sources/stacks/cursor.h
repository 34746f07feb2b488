/* One frame of a stack that is being walked, and the step to its caller by an unwind row. */
#ifndef RS_SOURCES_STACKS_CURSOR_H
#define RS_SOURCES_STACKS_CURSOR_H

#include "sources/stacks/eh_frame.h"

#include <stddef.h>

/* A thread's stack as it was when sampled, from its stack pointer up. */
struct rs_stack_copy {
    uintptr_t address;
    const uint8_t *bytes;
    size_t size;
};

struct rs_cursor {
    struct rs_registers registers;
    const struct rs_stack_copy *copy;
    bool is_interrupted; /* its address is that of an instruction, and no return address */
    bool is_late;        /* the last step read the stack beyond the copy, where it is as of now */
};

/* An address within the frame's current instruction. */
static inline uintptr_t rs_cursor_address(const struct rs_cursor *cursor)
{
    return cursor->registers.values[RS_PC] - !cursor->is_interrupted;
}

/* Reads a word from the copy, or else from the memory itself, which sets is_late. */
bool rs_cursor_read(struct rs_cursor *cursor, uintptr_t address, uint64_t *value);

enum rs_step { RS_STEP_FAILED, RS_STEP_MADE, RS_STEP_OUTERMOST };

/* The caller's address is not checked. */
enum rs_step rs_cursor_step(const struct rs_cursor *cursor, const struct rs_unwind_row *row,
                            struct rs_cursor *caller);

#endif

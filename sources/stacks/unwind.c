#include "sources/stacks/unwind.h"

#include "sources/stacks/guess.h"
#include "sources/stacks/rows.h"

enum { MOST_SEARCHES = 4 };

static bool leave_handler(const struct rs_cursor *cursor, struct rs_cursor *caller)
{
    const uint64_t *values = cursor->registers.values;
    uintptr_t saved = rs_registers_beneath_handler(values[RS_PC], values[RS_SP]);
    if (!saved)
        return false;
    *caller = (struct rs_cursor){.copy = cursor->copy, .is_interrupted = true};
    for (size_t number = 0; number < RS_REGISTERS; number++)
        if (!rs_cursor_read(caller, saved + number * sizeof(uint64_t),
                            &caller->registers.values[number]))
            return false;
    return true;
}

/* makecontext gives a function's first address as the outermost return address. */
static bool starts_a_context(const struct rs_cursor *cursor)
{
    uintptr_t address = cursor->registers.values[RS_PC], target;
    const struct rs_unwind_row *row = cursor->is_interrupted ? NULL : rs_row_at(address, false);
    return row && row->function.start == address && !row->is_signal_frame &&
           !rs_call_ends_at(address, &target);
}

static enum rs_step find_caller(const struct rs_cursor *cursor, const struct rs_unwind_row *row,
                                struct rs_cursor *caller, unsigned *flags, int *searches)
{
    struct rs_address_range function = row->function;
    bool may_be_trampoline = !function.end || row->is_signal_frame;
    if (may_be_trampoline && leave_handler(cursor, caller))
        return RS_STEP_MADE;
    enum rs_step step = rs_cursor_step(cursor, row, caller);
    bool ends_function = !function.end || function.end == cursor->registers.values[RS_PC];
    if (step == RS_STEP_OUTERMOST || (ends_function && starts_a_context(cursor)))
        return RS_STEP_OUTERMOST;
    if (step == RS_STEP_MADE && caller->is_late && !caller->is_interrupted) {
        *flags |= RS_STACK_GUESSED;
        return rs_guess_confirm(function, caller) ? RS_STEP_MADE : RS_STEP_FAILED;
    }
    /* A trampoline may be the first thing in its mapping, so there need be no call before it. */
    if (step == RS_STEP_MADE && !rs_object_at(rs_cursor_address(caller), false) &&
        rs_registers_beneath_handler(caller->registers.values[RS_PC],
                                     caller->registers.values[RS_SP]))
        caller->is_interrupted = true;
    if (step == RS_STEP_MADE && rs_object_at(rs_cursor_address(caller), !*flags)) {
        if (!*flags)
            rs_guess_learn(function, caller);
        return step;
    }
    if (++*searches > MOST_SEARCHES || !rs_guess_search(cursor, function, caller))
        return RS_STEP_FAILED;
    *flags |= RS_STACK_GUESSED;
    return RS_STEP_MADE;
}

void rs_unwind(const struct rs_registers *registers, const struct rs_stack_copy *copy,
               struct rs_unwound_stack *stack)
{
    struct rs_cursor cursor = {*registers, copy, .is_interrupted = true}, caller;
    enum rs_step step = RS_STEP_MADE;
    int searches = 0;
    stack->depth = stack->flags = 0;
    while (step == RS_STEP_MADE && stack->depth < RS_MAX_STACK_DEPTH) {
        const struct rs_unwind_row *row = rs_row_at(rs_cursor_address(&cursor), !stack->depth);
        const struct rs_object *object = rs_object_at(rs_cursor_address(&cursor), false);
        if (!row || !object)
            break;
        uintptr_t address = cursor.registers.values[RS_PC];
        stack->frames[stack->depth++] = (struct rs_stack_frame){
            {.address = address - object->bias,
             .owner = object->module,
             .kind = cursor.is_interrupted ? RS_FRAME_INSTRUCTION : RS_FRAME_RETURN},
            address,
            row->function.start,
            cursor.registers.values[RS_SP]};
        unsigned flags = stack->flags;
        step = find_caller(&cursor, row, &caller, &flags, &searches);
        if (step == RS_STEP_MADE) {
            stack->flags = flags;
            cursor = caller;
        }
    }
    if (step != RS_STEP_OUTERMOST)
        stack->flags |= RS_STACK_CUT;
}

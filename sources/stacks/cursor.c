#include "sources/stacks/cursor.h"

#include "sources/stacks/dwarf.h"

#include <string.h>

enum { LONGEST_EXPRESSION = 64, RED_ZONE = 1024 };

/* Those of DWARF 5, 2.5, that compilers, linkers and assembly use in unwind tables. */
enum operation {
    DEREF = 0x06,
    CONST1U = 0x08,
    CONST8S = 0x0f,
    CONSTU = 0x10,
    CONSTS = 0x11,
    DUP = 0x12,
    DROP = 0x13,
    AND = 0x1a,
    MINUS = 0x1c,
    MUL = 0x1e,
    OR = 0x21,
    PLUS = 0x22,
    PLUS_UCONST = 0x23,
    SHL = 0x24,
    SHR = 0x25,
    GE = 0x2a,
    LIT0 = 0x30,
    BREG0 = 0x70,
    BREGX = 0x92,
};

bool rs_cursor_read(struct rs_cursor *cursor, uintptr_t address, uint64_t *value)
{
    const struct rs_stack_copy *copy = cursor->copy;
    if (copy->size >= sizeof *value && address - copy->address <= copy->size - sizeof *value) {
        memcpy(value, copy->bytes + (address - copy->address), sizeof *value);
        return true;
    }
    cursor->is_late = true;
    return rs_peek(value, address, sizeof *value);
}

/* False if the operation is none that only pushes a value. */
static bool read_operand(struct rs_reader *text, unsigned operation,
                         const struct rs_registers *registers, uint64_t *value)
{
    if (operation >= CONST1U && operation <= CONST8S) {
        size_t size = (size_t)1 << (operation - CONST1U) / 2;
        *value = operation % 2 ? rs_read_signed(text, size) : rs_read_unsigned(text, size);
    } else if (operation == CONSTU || operation == CONSTS) {
        *value = rs_read_leb128(text, operation == CONSTS);
    } else if (operation - LIT0 < 32) {
        *value = operation - LIT0;
    } else if (operation - BREG0 < 32 || operation == BREGX) {
        uint64_t number = operation == BREGX ? rs_read_leb128(text, false) : operation - BREG0;
        *value = registers->values[number % RS_REGISTERS] + rs_read_leb128(text, true);
        text->failed |= number >= RS_REGISTERS;
    } else {
        return false;
    }
    return true;
}

static uint64_t combine(struct rs_reader *text, unsigned operation, uint64_t left, uint64_t right)
{
    switch (operation) {
    case DROP:
        return left;
    case AND:
        return left & right;
    case MINUS:
        return left - right;
    case MUL:
        return left * right;
    case OR:
        return left | right;
    case PLUS:
        return left + right;
    case SHL:
        return left << right % 64;
    case SHR:
        return left >> right % 64;
    case GE:
        return (int64_t)left >= (int64_t)right;
    default:
        text->failed = true;
        return 0;
    }
}

/* *value is on the expression's stack at first. */
static bool evaluate(uintptr_t expression, const struct rs_registers *registers,
                     struct rs_cursor *reading, uint64_t *value)
{
    struct rs_reader text = {expression, UINTPTR_MAX, false};
    text = rs_read_part(&text, rs_read_leb128(&text, false));
    text.failed |= text.end - text.at > LONGEST_EXPRESSION;
    uint64_t stack[LONGEST_EXPRESSION + 2] = {*value}, *top = stack;
    while (rs_reader_has_more(&text)) {
        unsigned operation = (unsigned)rs_read_unsigned(&text, 1);
        top[1] = *top;
        if (operation == DUP || read_operand(&text, operation, registers, top + 1)) {
            top++;
        } else if (operation == DEREF) {
            text.failed |= !rs_cursor_read(reading, *top, top);
        } else if (operation == PLUS_UCONST) {
            *top += rs_read_leb128(&text, false);
        } else if (top > stack) {
            top--;
            *top = combine(&text, operation, top[0], top[1]);
        } else {
            return false;
        }
    }
    *value = *top;
    return !text.failed;
}

/* The rule's value, or the address at which that is stored. */
static bool locate(struct rs_rule rule, const struct rs_unwind_row *row, uint64_t cfa,
                   const struct rs_cursor *cursor, struct rs_cursor *reading, uint64_t *value)
{
    uint64_t offset = (uint64_t)(int64_t)rule.offset;
    *value = cfa;
    if (rule.base == RS_BASE_EXPRESSION)
        return evaluate(row->table + offset, &cursor->registers, reading, value);
    *value = (rule.base < RS_REGISTERS ? cursor->registers.values[rule.base] : cfa) + offset;
    return rule.base <= RS_BASE_CFA;
}

static bool restore(int number, const struct rs_unwind_row *row, uint64_t cfa,
                    const struct rs_cursor *cursor, struct rs_cursor *caller)
{
    struct rs_rule rule = row->rules[number];
    uint64_t *value = &caller->registers.values[number];
    if (!locate(rule, row, cfa, cursor, caller, value))
        return false;
    if (!rule.is_stored)
        return true;
    /* An epilogue has popped it, which compilers need not tell. */
    if (cursor->is_interrupted && cursor->registers.values[RS_SP] - *value - 1 < RED_ZONE) {
        *value = cursor->registers.values[number];
        return true;
    }
    return rs_cursor_read(caller, *value, value);
}

enum rs_step rs_cursor_step(const struct rs_cursor *cursor, const struct rs_unwind_row *row,
                            struct rs_cursor *caller)
{
    if (!row->function.end)
        return RS_STEP_FAILED;
    if (row->rules[row->link].base == RS_BASE_UNDEFINED)
        return RS_STEP_OUTERMOST;
    *caller = *cursor;
    caller->is_late = false;
    caller->is_interrupted = row->is_signal_frame;
    uint64_t cfa, *values = caller->registers.values;
    if (!locate(row->cfa, row, 0, cursor, caller, &cfa) ||
        (row->cfa.is_stored && !rs_cursor_read(caller, cfa, &cfa)))
        return RS_STEP_FAILED;
    for (int number = 0; number < RS_REGISTERS; number++) {
        struct rs_rule rule = row->rules[number];
        bool is_same = rule.base == number && !rule.offset && !rule.is_stored;
        if (!is_same && !restore(number, row, cfa, cursor, caller))
            values[number] = 0;
    }
    values[RS_PC] = rs_plain_address(values[row->link]);

    /* Every step leads outwards. Only a leaf may have no frame, and only a handler another stack.
     */
    uint64_t before = cursor->registers.values[RS_SP];
    bool is_leaf = cursor->is_interrupted && values[RS_PC] != cursor->registers.values[RS_PC];
    return values[RS_SP] > before || (values[RS_SP] == before && is_leaf) || row->is_signal_frame
               ? RS_STEP_MADE
               : RS_STEP_FAILED;
}

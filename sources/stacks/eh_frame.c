/* The formats are those of the Linux Standard Base, "Exception Frames", and of DWARF 5, 6.4. */
#include "sources/stacks/eh_frame.h"

#include "sources/stacks/dwarf.h"

#include <string.h>

enum { LONGEST_ENTRY = 1 << 20, SAVED_STATES = 4 };

enum encoding {
    POINTER = 0x00,
    ULEB128 = 0x01,
    UDATA2 = 0x02,
    UDATA8 = 0x04,
    SLEB128 = 0x09,
    SDATA2 = 0x0a,
    SDATA4 = 0x0b,
    SDATA8 = 0x0c,
    FORMAT = 0x0f,
    FROM_ITSELF = 0x10,
    FROM_TABLE = 0x30,
};

enum instruction {
    NOP = 0x00,
    SET_LOC = 0x01,
    ADVANCE_LOC1 = 0x02,
    ADVANCE_LOC2 = 0x03,
    ADVANCE_LOC4 = 0x04,
    OFFSET_EXTENDED = 0x05,
    RESTORE_EXTENDED = 0x06,
    UNDEFINED = 0x07,
    SAME_VALUE = 0x08,
    REGISTER = 0x09,
    REMEMBER_STATE = 0x0a,
    RESTORE_STATE = 0x0b,
    DEF_CFA = 0x0c,
    DEF_CFA_REGISTER = 0x0d,
    DEF_CFA_OFFSET = 0x0e,
    DEF_CFA_EXPRESSION = 0x0f,
    EXPRESSION = 0x10,
    OFFSET_EXTENDED_SF = 0x11,
    DEF_CFA_SF = 0x12,
    DEF_CFA_OFFSET_SF = 0x13,
    VAL_OFFSET = 0x14,
    VAL_OFFSET_SF = 0x15,
    VAL_EXPRESSION = 0x16,
    NEGATE_RA_STATE_WITH_PC = 0x2c,
    NEGATE_RA_STATE = 0x2d,
    GNU_ARGS_SIZE = 0x2e,
    GNU_NEGATIVE_OFFSET_EXTENDED = 0x2f,
    /* These have an operand in their low six bits. */
    ADVANCE_LOC = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0,
};

/* What a CIE tells its entries. */
struct common {
    struct rs_reader instructions;
    uint64_t code_factor, data_factor;
    uint8_t encoding;
    bool has_augmentation;
};

struct state {
    struct rs_rule cfa, rules[RS_REGISTERS];
};

struct program {
    struct common common;
    uintptr_t table, wanted;
    struct rs_address_range code; /* of the current row, as far as is known */
    struct state now, initial, saved[SAVED_STATES];
    unsigned saved_count;
};

static uintptr_t read_encoded(struct rs_reader *reader, uint8_t encoding)
{
    uintptr_t base = (encoding & ~FORMAT) == FROM_ITSELF ? reader->at : 0;
    int format = encoding & FORMAT;
    reader->failed |= (encoding & ~FORMAT) > FROM_ITSELF;
    if (format == ULEB128 || format == SLEB128)
        return base + rs_read_leb128(reader, format == SLEB128);
    if (format >= UDATA2 && format <= UDATA8)
        return base + rs_read_unsigned(reader, (size_t)2 << (format - UDATA2));
    if (format >= SDATA2 && format <= SDATA8)
        return base + rs_read_signed(reader, (size_t)2 << (format - SDATA2));
    reader->failed |= format != POINTER;
    return base + rs_read_unsigned(reader, sizeof(uintptr_t));
}

/* The last entry that starts at or before the address, or 0. `gap` becomes the stretch from that
 * start to the next. */
static uintptr_t search_table(uintptr_t table, uintptr_t address, struct rs_address_range *gap)
{
    struct rs_reader reader = {table, UINTPTR_MAX, false};
    uint64_t head = rs_read_unsigned(&reader, 4);
    read_encoded(&reader, (uint8_t)(head >> 8));
    uint64_t count = read_encoded(&reader, (uint8_t)(head >> 16));
    if (reader.failed || (uint8_t)head != 1 || head >> 24 != (FROM_TABLE | SDATA4))
        return 0;
    uintptr_t entry = 0;
    for (uint64_t low = 0, high = count; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        int32_t pair[2];
        if (!rs_peek(pair, reader.at + middle * sizeof pair, sizeof pair))
            return 0;
        uintptr_t start = table + (uintptr_t)(intptr_t)pair[0];
        if (start <= address) {
            entry = table + (uintptr_t)(intptr_t)pair[1];
            gap->start = start;
            low = middle + 1;
        } else {
            gap->end = start;
            high = middle;
        }
    }
    return entry;
}

static struct rs_reader open_entry(uintptr_t address)
{
    struct rs_reader reader = {address, UINTPTR_MAX, false};
    uint64_t length = rs_read_unsigned(&reader, 4);
    reader.failed |= length > LONGEST_ENTRY;
    return rs_read_part(&reader, length);
}

static bool read_augmentation(struct rs_reader data, const char *letters, struct common *common,
                              struct rs_unwind_row *row)
{
    for (; *letters; letters++) {
        if (*letters == 'R')
            common->encoding = (uint8_t)rs_read_unsigned(&data, 1);
        else if (*letters == 'L')
            rs_read_unsigned(&data, 1);
        else if (*letters == 'P')
            read_encoded(&data, rs_read_unsigned(&data, 1) & FORMAT);
        else if (*letters == 'S')
            row->is_signal_frame = true;
        else if (*letters != 'B' && *letters != 'G') /* AArch64's second key and tagged stack */
            return false;
    }
    return !data.failed;
}

static bool read_common(uintptr_t address, struct common *common, struct rs_unwind_row *row)
{
    struct rs_reader reader = open_entry(address);
    uint64_t id = rs_read_unsigned(&reader, 4), version = rs_read_unsigned(&reader, 1);
    char letters[12];
    size_t count = 0;
    while ((letters[count] = (char)rs_read_unsigned(&reader, 1)))
        if (++count == sizeof letters)
            return false;
    common->code_factor = rs_read_leb128(&reader, false);
    common->data_factor = rs_read_leb128(&reader, true);
    uint64_t link = version == 1 ? rs_read_unsigned(&reader, 1) : rs_read_leb128(&reader, false);
    row->link = (uint8_t)link;
    common->encoding = POINTER;
    common->has_augmentation = count;
    if (count && (*letters != 'z' ||
                  !read_augmentation(rs_read_part(&reader, rs_read_leb128(&reader, false)),
                                     letters + 1, common, row)))
        return false;
    common->instructions = reader;
    return !reader.failed && id == 0 && (version == 1 || version == 3) && link < RS_REGISTERS;
}

static struct rs_rule make_rule(unsigned base, uint64_t offset, bool is_stored)
{
    bool fits = offset == rs_extend_sign((uint32_t)offset, 32);
    return (struct rs_rule){(int32_t)offset, fits ? (uint8_t)base : RS_BASE_UNKNOWN, is_stored};
}

static unsigned register_base(uint64_t number)
{
    return number < RS_REGISTERS ? (unsigned)number : RS_BASE_UNKNOWN;
}

/* Most expressions are a register plus an offset, and need no evaluator. */
static struct rs_rule read_expression(struct rs_reader *reader, uintptr_t table, bool is_stored)
{
    enum { OP_DEREF = 0x06, OP_BREG0 = 0x70, OP_BREG31 = 0x8f };
    struct rs_rule general = make_rule(RS_BASE_EXPRESSION, reader->at - table, is_stored);
    struct rs_reader text = rs_read_part(reader, rs_read_leb128(reader, false));
    uint64_t operation = rs_read_unsigned(&text, 1), offset = rs_read_leb128(&text, true);
    if (!is_stored && rs_reader_has_more(&text)) {
        text.failed = rs_read_unsigned(&text, 1) != OP_DEREF;
        is_stored = true;
    }
    if (text.failed || text.at != text.end || operation < OP_BREG0 || operation > OP_BREG31)
        return general;
    return make_rule(register_base(operation - OP_BREG0), offset, is_stored);
}

/* For the instructions whose first operand is the register that they give a rule. */
static struct rs_rule read_rule(const struct program *program, struct rs_reader *reader,
                                enum instruction instruction, uint64_t number)
{
    uint64_t factor = program->common.data_factor;
    switch (instruction) {
    case OFFSET:
    case OFFSET_EXTENDED:
    case OFFSET_EXTENDED_SF:
        return make_rule(RS_BASE_CFA,
                         rs_read_leb128(reader, instruction == OFFSET_EXTENDED_SF) * factor, true);
    case GNU_NEGATIVE_OFFSET_EXTENDED:
        return make_rule(RS_BASE_CFA, -rs_read_leb128(reader, false) * factor, true);
    case VAL_OFFSET:
    case VAL_OFFSET_SF:
        return make_rule(RS_BASE_CFA, rs_read_leb128(reader, instruction == VAL_OFFSET_SF) * factor,
                         false);
    case RESTORE:
    case RESTORE_EXTENDED:
        return program->initial.rules[number < RS_REGISTERS ? number : 0];
    case UNDEFINED:
        return make_rule(RS_BASE_UNDEFINED, 0, false);
    case SAME_VALUE:
        return make_rule(register_base(number), 0, false);
    case REGISTER:
        return make_rule(register_base(rs_read_leb128(reader, false)), 0, false);
    case EXPRESSION:
    case VAL_EXPRESSION:
        return read_expression(reader, program->table, instruction == EXPRESSION);
    default:
        reader->failed = true;
        return make_rule(RS_BASE_UNKNOWN, 0, false);
    }
}

static void change_cfa(struct program *program, struct rs_reader *reader,
                       enum instruction instruction)
{
    struct rs_rule *cfa = &program->now.cfa;
    unsigned base = cfa->is_stored || cfa->base >= RS_REGISTERS ? RS_BASE_UNKNOWN : cfa->base;
    uint64_t offset = (uint64_t)(int64_t)cfa->offset;
    if (instruction == DEF_CFA || instruction == DEF_CFA_SF || instruction == DEF_CFA_REGISTER)
        base = register_base(rs_read_leb128(reader, false));
    if (instruction == DEF_CFA || instruction == DEF_CFA_OFFSET)
        offset = rs_read_leb128(reader, false);
    else if (instruction != DEF_CFA_REGISTER)
        offset = rs_read_leb128(reader, true) * program->common.data_factor;
    *cfa = make_rule(base, offset, false);
}

/* Returns the address at which the next row starts, if the instruction tells one. */
static uintptr_t execute(struct program *program, struct rs_reader *reader)
{
    unsigned byte = (unsigned)rs_read_unsigned(reader, 1);
    bool has_operand = byte >= ADVANCE_LOC;
    enum instruction instruction = has_operand ? byte & RESTORE : byte;
    uint64_t operand = byte & ~RESTORE;
    uintptr_t location = program->code.start;
    switch (instruction) {
    case ADVANCE_LOC:
        return location + operand * program->common.code_factor;
    case ADVANCE_LOC1:
    case ADVANCE_LOC2:
    case ADVANCE_LOC4:
        operand = rs_read_unsigned(reader, (size_t)1 << (instruction - ADVANCE_LOC1));
        return location + operand * program->common.code_factor;
    case SET_LOC:
        return read_encoded(reader, program->common.encoding);
    case NOP:
    case NEGATE_RA_STATE: /* signatures are stripped from every return address */
    case NEGATE_RA_STATE_WITH_PC:
        break;
    case GNU_ARGS_SIZE:
        rs_read_leb128(reader, false);
        break;
    case REMEMBER_STATE:
        if (!(reader->failed |= program->saved_count == SAVED_STATES))
            program->saved[program->saved_count++] = program->now;
        break;
    case RESTORE_STATE:
        if (!(reader->failed |= !program->saved_count))
            program->now = program->saved[--program->saved_count];
        break;
    case DEF_CFA:
    case DEF_CFA_SF:
    case DEF_CFA_REGISTER:
    case DEF_CFA_OFFSET:
    case DEF_CFA_OFFSET_SF:
        change_cfa(program, reader, instruction);
        break;
    case DEF_CFA_EXPRESSION:
        program->now.cfa = read_expression(reader, program->table, false);
        break;
    default: {
        uint64_t number = has_operand ? operand : rs_read_leb128(reader, false);
        struct rs_rule rule = read_rule(program, reader, instruction, number);
        if (number < RS_REGISTERS)
            program->now.rules[number] = rule;
    }
    }
    return location;
}

/* Until the row that holds the wanted address is complete. */
static bool run(struct program *program, struct rs_reader reader)
{
    while (rs_reader_has_more(&reader)) {
        uintptr_t next = execute(program, &reader);
        if (next < program->code.start)
            return false;
        if (next > program->wanted) {
            program->code.end = next < program->code.end ? next : program->code.end;
            break;
        }
        program->code.start = next;
    }
    return !reader.failed;
}

static bool read_entry(uintptr_t entry, uintptr_t address, struct rs_unwind_row *row)
{
    struct program program = {.table = row->table, .wanted = address};
    struct rs_reader reader = open_entry(entry);
    uintptr_t common = reader.at;
    common -= rs_read_unsigned(&reader, 4);
    if (reader.failed || !read_common(common, &program.common, row))
        return false;
    uintptr_t start = read_encoded(&reader, program.common.encoding);
    uintptr_t end = start + read_encoded(&reader, program.common.encoding & FORMAT);
    if (program.common.has_augmentation)
        rs_read_part(&reader, rs_read_leb128(&reader, false));
    if (reader.failed || start > address || end <= address) {
        if (!reader.failed && end <= address && end > row->code.start)
            row->code.start = end;
        return false;
    }

    program.code = (struct rs_address_range){start, end};
    program.now.cfa.base = RS_BASE_UNKNOWN;
    for (int number = 0; number < RS_REGISTERS; number++)
        program.now.rules[number].base = number == RS_SP ? RS_BASE_CFA : (uint8_t)number;
    program.initial = program.now;
    if (!run(&program, program.common.instructions))
        return false;
    program.initial = program.now;
    if (!run(&program, reader))
        return false;
    row->function = (struct rs_address_range){start, end};
    row->code = program.code;
    row->cfa = program.now.cfa;
    memcpy(row->rules, program.now.rules, sizeof row->rules);
    return true;
}

bool rs_eh_frame_find(uintptr_t table, uintptr_t address, struct rs_unwind_row *row)
{
    *row = (struct rs_unwind_row){.code = {0, UINTPTR_MAX}, .table = table};
    uintptr_t entry = search_table(table, address, &row->code);
    return entry && read_entry(entry, address, row);
}

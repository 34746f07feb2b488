#include "sources/stacks/machine.h"

#include "sources/stacks/peek.h"

#include <stddef.h>
#include <string.h>

static uintptr_t pointer_at(uintptr_t address)
{
    uintptr_t value;
    return rs_peek(&value, address, sizeof value) ? value : 0;
}

#if defined(__x86_64__)

void rs_registers_of_context(struct rs_registers *registers, const ucontext_t *context)
{
    static const uint8_t places[RS_REGISTERS] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (int number = 0; number < RS_REGISTERS; number++)
        registers->values[number] = (uint64_t)context->uc_mcontext.gregs[places[number]];
}

void rs_registers_of_perf(struct rs_registers *registers, const uint64_t *values)
{
    static const uint8_t places[RS_REGISTERS] = {0,  3,  2,  1,  4,  5,  6,  7, 9,
                                                 10, 11, 12, 13, 14, 15, 16, 8};
    for (int number = 0; number < RS_REGISTERS; number++)
        registers->values[number] = values[places[number]];
}

uintptr_t rs_plain_address(uintptr_t address)
{
    return address;
}

/* Where the four bytes before `end` point, which stand at `bytes`. */
static uintptr_t relative(uintptr_t end, const uint8_t *bytes)
{
    int32_t distance;
    memcpy(&distance, bytes, sizeof distance);
    return end + (uintptr_t)(intptr_t)distance;
}

/* The length of FF /2, by its ModRM and SIB bytes; 0 for another instruction. */
static int indirect_call_length(const uint8_t *code)
{
    int mode = code[1] >> 6, base = code[1] & 7;
    if (code[0] != 0xff || (code[1] >> 3 & 7) != 2)
        return 0;
    if (mode == 3)
        return 2;
    bool has_sib = base == 4;
    bool has_no_base = mode == 0 && (has_sib ? code[2] & 7 : base) == 5;
    return 2 + has_sib + (mode == 2 || has_no_base ? 4 : mode);
}

bool rs_call_ends_at(uintptr_t address, uintptr_t *target)
{
    enum { LONGEST = 7 };
    uint8_t code[LONGEST + 1] = {0};
    const uint8_t *end = code + LONGEST;
    *target = 0;
    if (!rs_peek(code, address - LONGEST, LONGEST))
        return false;
    if (end[-6] == 0xff && end[-5] == 0x15) {
        /* The slot may be a variable of the program's, so this proves no target. */
        return true;
    }
    if (end[-5] == 0xe8 && rs_peek(&(char){0}, relative(address, end - 4), 1)) {
        *target = relative(address, end - 4);
        return true;
    }
    for (int length = 2; length <= LONGEST; length++)
        if (indirect_call_length(end - length) == length)
            return true;
    return false;
}

uintptr_t rs_past_stub(uintptr_t address)
{
    uint8_t code[11];
    if (!rs_peek(code, address, sizeof code))
        return address;
    size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0; /* endbr64 */
    at += code[at] == 0xf2;                                       /* bnd */
    bool is_stub = code[at] == 0xff && code[at + 1] == 0x25;
    return is_stub ? pointer_at(relative(address + at + 6, code + at + 2)) : address;
}

bool rs_jump_at(uintptr_t address, uintptr_t *target)
{
    uint8_t code[6];
    if (!rs_peek(code, address, sizeof code))
        return false;
    if (code[0] == 0xeb)
        *target = address + 2 + (uintptr_t)(intptr_t)(int8_t)code[1];
    else if (code[0] == 0xe9)
        *target = relative(address + 5, code + 1);
    else if (code[0] == 0x0f && code[1] >> 4 == 8)
        *target = relative(address + 6, code + 2);
    else if (code[0] == 0xff && code[1] == 0x25)
        *target = pointer_at(relative(address + 6, code + 2));
    else
        return false;
    return true;
}

uintptr_t rs_registers_beneath_handler(uintptr_t return_address, uintptr_t stack_pointer)
{
    (void)return_address;
    (void)stack_pointer;
    return 0; /* glibc's trampoline has an entry */
}

#else

void rs_registers_of_context(struct rs_registers *registers, const ucontext_t *context)
{
#if defined(__aarch64__)
    memcpy(registers->values, context->uc_mcontext.regs, sizeof context->uc_mcontext.regs);
    registers->values[RS_SP] = context->uc_mcontext.sp;
    registers->values[RS_PC] = context->uc_mcontext.pc;
#else
    (void)context;
    *registers = (struct rs_registers){0};
#endif
}

void rs_registers_of_perf(struct rs_registers *registers, const uint64_t *values)
{
    memcpy(registers->values, values, sizeof registers->values);
}

uintptr_t rs_plain_address(uintptr_t address)
{
    return address & ((UINT64_C(1) << 48) - 1);
}

/* 0, which is no instruction, if there is none. */
static uint32_t instruction_at(uintptr_t address)
{
    uint32_t code;
    return address % sizeof code == 0 && rs_peek(&code, address, sizeof code) ? code : 0;
}

static uintptr_t signed_field(uint32_t code, int first, int width)
{
    return (uintptr_t)((int64_t)((uint64_t)(code >> first) << (64 - width)) >> (64 - width));
}

bool rs_call_ends_at(uintptr_t address, uintptr_t *target)
{
    uint32_t code = instruction_at(address - 4);
    bool is_bl = code >> 26 == 0x25;
    *target = is_bl ? address - 4 + signed_field(code, 0, 26) * 4 : 0;
    return is_bl || (code & 0xfefff000) == 0xd63f0000; /* blr, with or without authentication */
}

uintptr_t rs_past_stub(uintptr_t address)
{
    uintptr_t at = instruction_at(address) == 0xd503245f ? address + 4 : address; /* bti c */
    uint32_t page = instruction_at(at), load = instruction_at(at + 4);
    /* adrp x16, PAGE; ldr x17, [x16, OFFSET] */
    if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return address;
    uintptr_t pages = signed_field(page, 5, 19) * 4 + (page >> 29 & 3);
    return pointer_at(((at >> 12) + pages) * 4096 + (uintptr_t)(load >> 10 & 0xfff) * 8);
}

bool rs_jump_at(uintptr_t address, uintptr_t *target)
{
    uint32_t code = instruction_at(address);
    *target = address + signed_field(code, 0, 26) * 4;
    return code >> 26 == 0x05;
}

uintptr_t rs_registers_beneath_handler(uintptr_t return_address, uintptr_t stack_pointer)
{
    /* mov x8, #139 (rt_sigreturn); svc 0. The kernel's frame is a siginfo and a ucontext. */
    enum { SIGINFO_BYTES = 128, REGISTERS_IN_CONTEXT = 184 };
    bool is_trampoline = instruction_at(return_address) == 0xd2801168 &&
                         instruction_at(return_address + 4) == 0xd4000001;
    return is_trampoline ? stack_pointer + SIGINFO_BYTES + REGISTERS_IN_CONTEXT : 0;
}

#endif

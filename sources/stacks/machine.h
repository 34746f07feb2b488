/* What sampling has to know of the processor. Registers have DWARF's numbers. */
#ifndef RS_SOURCES_STACKS_MACHINE_H
#define RS_SOURCES_STACKS_MACHINE_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#if defined(__x86_64__)
enum { RS_FP = 6, RS_SP = 7, RS_PC = 16, RS_LINK = RS_PC, RS_REGISTERS = 17 };
#define RS_PERF_REGISTERS UINT64_C(0xff01ff) /* all but the flags and segments */
#else
enum { RS_FP = 29, RS_LINK = 30, RS_SP = 31, RS_PC = 32, RS_REGISTERS = 33 };
#define RS_PERF_REGISTERS UINT64_C(0x1ffffffff)
#endif

#if defined(__x86_64__) || defined(__aarch64__)
enum { RS_MACHINE_IS_KNOWN = true };
#else
enum { RS_MACHINE_IS_KNOWN = false };
#endif

struct rs_registers {
    uint64_t values[RS_REGISTERS];
};

/* Safe in a signal handler. */
void rs_registers_of_context(struct rs_registers *registers, const ucontext_t *context);

/* From the registers of RS_PERF_REGISTERS, in perf's order. */
void rs_registers_of_perf(struct rs_registers *registers, const uint64_t *values);

/* A return address without the signature that AArch64 may put in its high bits. */
uintptr_t rs_plain_address(uintptr_t address);

/* These read code, through peek.h. */

/* Whether a call ends at an address. *target is where it leads, or 0 if registers decide that. */
bool rs_call_ends_at(uintptr_t address, uintptr_t *target);

/* Where a linker's stub leads; any other address is returned as it is. */
uintptr_t rs_past_stub(uintptr_t address);

/* Whether the bytes at an address can be read as a direct jump, and where to. */
bool rs_jump_at(uintptr_t address, uintptr_t *target);

/* For a handler's return into a trampoline that has no unwind entry: the address of the
 * interrupted registers, in DWARF's order. Otherwise 0. */
uintptr_t rs_registers_beneath_handler(uintptr_t return_address, uintptr_t stack_pointer);

#endif

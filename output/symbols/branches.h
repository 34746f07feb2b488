/* Where the calls and jumps in a file's machine code lead, on x86-64 and AArch64. */
#ifndef RS_OUTPUT_SYMBOLS_BRANCHES_H
#define RS_OUTPUT_SYMBOLS_BRANCHES_H

#include <libelf.h>

/* All 0 if there is no such instruction, or its target is in a register. */
struct rs_branch {
    uint64_t target;
    uint64_t slot; /* in its place, the entry of the global offset table that holds it */
};

struct rs_branch rs_call_before(Elf *elf, uint64_t return_address);

/* Calls `visit` for what could be a jump, from `start` up to `end`. x86-64's instructions are not
 * told apart, so only a target that is exactly a function's start shows that one is real. */
void rs_each_jump(Elf *elf, uint64_t start, uint64_t end,
                  void (*visit)(void *context, uint64_t address, struct rs_branch jump),
                  void *context);

/* The slot that the procedure linkage table's stub at this address jumps through, or 0. */
uint64_t rs_stub_slot(Elf *elf, uint64_t address);

/* The symbol that the loader puts in a slot, or NULL. *definition is 0 if another file has it. */
const char *rs_slot_symbol(Elf *elf, uint64_t slot, uint64_t *definition);

#endif

/* Finds the function that made a tail call from the machine code, so no debug information is
 * needed: the call before the return address leads to it, and it has a jump to the callee. */
#ifndef RS_OUTPUT_SYMBOLS_TAIL_CALL_H
#define RS_OUTPUT_SYMBOLS_TAIL_CALL_H

#include "output/symbols/location.h"
#include "output/symbols/symbol_table.h"

/* As rs_debuginfo_tail_call. */
bool rs_find_tail_call(Elf *elf, struct rs_symbol_table *symbols, uint64_t return_address,
                       const char *callee, struct rs_tail_call *found);

#endif

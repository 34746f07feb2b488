/* What a module's file tells of an address in it. Only local files are read, and their symbols and
 * debug information only when the first question needs them. */
#ifndef RS_OUTPUT_SYMBOLS_DEBUGINFO_H
#define RS_OUTPUT_SYMBOLS_DEBUGINFO_H

#include "base/formats/record.h"
#include "output/symbols/location.h"

/* Never fails: of a file that cannot be used, nothing is known. *problem is set to why addresses
 * may lack lines, and the cure, as a sentence's end. */
struct rs_debuginfo *rs_debuginfo_open(const struct rs_module_block *module, const char **problem);
void rs_debuginfo_close(struct rs_debuginfo *info);

/* The instruction's frame and those that it was inlined into, innermost first: 1 to `room`. */
size_t rs_debuginfo_frames(struct rs_debuginfo *info, uint64_t address, struct rs_location frames[],
                           size_t room);

/* The function that starts at the address, and where it is declared. */
struct rs_location rs_debuginfo_function(struct rs_debuginfo *info, uint64_t address);

/* The function that holds the address, by the symbols alone; empty if it lies within none. */
rs_text rs_debuginfo_symbol(struct rs_debuginfo *info, uint64_t address);

/* How many bytes of debug information must be decompressed before the first line is known. */
uint64_t rs_debuginfo_packed_size(const struct rs_debuginfo *info);

/* False if the call before this return address is not known to be one. */
bool rs_debuginfo_tail_call(struct rs_debuginfo *info, uint64_t return_address, const char *callee,
                            struct rs_tail_call *found);

#endif

/* What a module's file tells of an address in it. Only local files are read. */
#ifndef RS_OUTPUT_SYMBOLS_DEBUGINFO_H
#define RS_OUTPUT_SYMBOLS_DEBUGINFO_H

#include "base/formats/record.h"
#include "output/read/strings.h"

struct rs_frame {
    rs_text function; /* bare; empty if unknown */
    rs_text file;     /* empty if unknown */
    int32_t line;
};

/* Never fails: of a file that cannot be used, nothing is known. *problem is set to why addresses
 * may lack lines, and the cure, as a sentence's end. */
struct rs_debuginfo *rs_debuginfo_open(const struct rs_module_block *module, const char **problem);
void rs_debuginfo_close(struct rs_debuginfo *info);

/* The instruction's frame and those that it was inlined into, innermost first: 1 to `room`. */
size_t rs_debuginfo_frames(struct rs_debuginfo *info, uint64_t address, struct rs_frame frames[],
                           size_t room);

/* The function that starts at the address, and where it is declared. */
struct rs_frame rs_debuginfo_function(struct rs_debuginfo *info, uint64_t address);

#endif

/* What is known of a place in the program's code. */
#ifndef RS_OUTPUT_SYMBOLS_LOCATION_H
#define RS_OUTPUT_SYMBOLS_LOCATION_H

#include "output/read/strings.h"

#include <stdbool.h>

struct rs_location {
    rs_text function; /* bare; empty if unknown */
    rs_text file;     /* empty if unknown */
    int32_t line;
};

/* Where a call was made. */
struct rs_place {
    rs_text site;   /* "file:line", else "module+0xOFFSET"; "(other)" in a folded row */
    rs_text caller; /* the function around it; may be empty */
    rs_text
        callers; /* with RANKSCOPE_CALLERS, the frames above, innermost first, joined by " < " */
    bool is_tail_call; /* `caller` had left the stack */
};

/* A call that led to `callee` by way of a function that ended by jumping there. */
struct rs_tail_call {
    uint64_t address; /* of the jump; if several may have been taken, of the function's start */
    rs_text import;   /* in its place, the name of a function in another module */
};

#endif

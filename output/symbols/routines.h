/* Routines: the functions that samples are summed by, as opposed to the functions that we wrap.
 * They are numbered densely for the process, from 0. Each address is looked up once. */
#ifndef RS_OUTPUT_SYMBOLS_ROUTINES_H
#define RS_OUTPUT_SYMBOLS_ROUTINES_H

#include "output/read/strings.h"

#include <stdbool.h>

struct rs_routine {
    rs_text name;   /* of bounded length and without ";". Code with no symbol is "[MODULE]" */
    rs_text module; /* the base name of the program, library or script */
    uint64_t hash;  /* of the name alone, and the same on every node */
    uint32_t length;
    bool is_named;
    bool in_c_library;
    bool is_interpreted;
};

/* The pointer is valid until a routine is added. */
const struct rs_routine *rs_routine(uint32_t number);
uint32_t rs_routine_count(void);

/* With no name, the module's code that has no symbol; with no module either, code in no file. */
uint32_t rs_routine_named(rs_text name, rs_text module);

/* The same for a script's function. */
uint32_t rs_routine_interpreted(rs_text name, rs_text file);

struct rs_instruction {
    const uint32_t *routines; /* its own and those that it was inlined into, innermost first */
    uint32_t count;           /* at least 1 */
    rs_text line;             /* "file:line" in the innermost; empty if unknown */
};

/* `module` is a number of rs_symbols_module, or 0. `seconds`, the run's length, decides whether
 * compressed debug information is worth reading. The result is valid until all are forgotten. */
struct rs_instruction rs_routines_at(uint32_t module, uint64_t address, double seconds);

/* For a narrow column: with its class, but without namespaces and template arguments. */
rs_text rs_short_name(rs_text name);

void rs_routines_forget_all(void);

#endif

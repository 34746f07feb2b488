/* Names for the addresses in records. Each module is read, and each address looked up, once. */
#ifndef RS_OUTPUT_SYMBOLS_SYMBOLS_H
#define RS_OUTPUT_SYMBOLS_SYMBOLS_H

#include "output/read/labels.h"
#include "output/read/view.h"
#include "output/symbols/debuginfo.h"

/* A number, from 1, that is the same for the same build at the same path in every record. */
uint32_t rs_symbols_module(const struct rs_module_block *module);

/* `modules` gives that number by block id, and 0 for id 0. With `callee`, the name of the MPI
 * function that was called, a tail call is traced to the function that made it. */
struct rs_place rs_symbols_place(const struct rs_site_block *site, const uint32_t *modules,
                                 rs_text callee);

/* The same for a site that is a script's. */
struct rs_place rs_symbols_script_place(const struct rs_view *view,
                                        const struct rs_site_block *site);

/* The base name of a module's file. Here and below, `module` is such a number, and not 0. */
rs_text rs_symbols_module_name(uint32_t module);

/* Whether reading its lines and inlined functions would be a trifle beside a run of this length. */
bool rs_symbols_affords_lines(uint32_t module, double seconds);

/* The function at an instruction and those inlined there, innermost first, but for what came from
 * system headers. Without `lines`, only the function. Gives 1 to RS_INLINE_LIMIT, and keeps none.
 */
enum { RS_INLINE_LIMIT = 32 };
size_t rs_symbols_instruction(uint32_t module, uint64_t address, bool lines,
                              struct rs_location found[RS_INLINE_LIMIT]);

/* "file:line", with the file's base name. */
rs_text rs_line_text(const char *file, uint32_t line);

/* A region's name, with its file and line where known. */
struct rs_location rs_symbols_name(const struct rs_name_block *name, const uint32_t *modules);

/* Why some of a module's addresses had no line. */
struct rs_symbols_hint {
    rs_text problem; /* empty if none lacked one */
    rs_text module;
};

/* Of each module so far, from 0; false after the last. */
bool rs_symbols_hint(uint32_t number, struct rs_symbols_hint *hint);

void rs_symbols_forget_all(void);

#endif

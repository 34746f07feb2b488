/* Names for the addresses in records. Each module is read, and each address looked up, once. */
#ifndef RS_OUTPUT_SYMBOLS_SYMBOLS_H
#define RS_OUTPUT_SYMBOLS_SYMBOLS_H

#include "output/read/rank.h"
#include "output/symbols/debuginfo.h"

/* A number, from 1, that is the same for the same build at the same path in every record. */
uint32_t rs_symbols_module(const struct rs_module_block *module);

/* `modules` gives that number by block id, and 0 for id 0. */
struct rs_place rs_symbols_place(const struct rs_site_block *site, const uint32_t *modules);

/* A region's name, with its file and line where known. */
struct rs_frame rs_symbols_name(const struct rs_name_block *name, const uint32_t *modules);

/* Why some of a module's addresses had no line. */
struct rs_symbols_hint {
    rs_text problem; /* empty if none lacked one */
    rs_text module;
};

/* Of each module so far, from 0; false after the last. */
bool rs_symbols_hint(uint32_t number, struct rs_symbols_hint *hint);

void rs_symbols_forget_all(void);

#endif

/* Names for the addresses in records. Each module is read, and each address looked up, once. */
#ifndef RS_OUTPUT_SYMBOLS_SYMBOLS_H
#define RS_OUTPUT_SYMBOLS_SYMBOLS_H

#include "output/read/rank.h"
#include "output/symbols/debuginfo.h"

#include <stdio.h>

/* A number, from 1, that is the same for the same build at the same path in every record. */
uint32_t rs_symbols_module(const struct rs_module_block *module);

/* `modules` gives that number by block id, and 0 for id 0. */
struct rs_place rs_symbols_place(const struct rs_site_block *site, const uint32_t *modules);

/* A region's name, with its file and line where known. */
struct rs_frame rs_symbols_name(const struct rs_name_block *name, const uint32_t *modules);

/* Says which modules' addresses had no line, and why. */
void rs_symbols_print_hints(FILE *out);

void rs_symbols_forget_all(void);

#endif

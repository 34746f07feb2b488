/* Names instrumented functions within the process, where only dynamic symbols are at hand. */
#ifndef RS_GPTL_SYMBOL_H
#define RS_GPTL_SYMBOL_H

#include "base/formats/record.h"

#include <stddef.h>

/* The symbol at `code`, or else MODULE+0xOFFSET. Needs the lock. */
void rs_gptl_symbol(struct rs_code code, char *text, size_t size);

#endif

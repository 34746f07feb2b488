/* The functions that a module's symbols name, by address. */
#ifndef RS_OUTPUT_SYMBOLS_SYMBOL_TABLE_H
#define RS_OUTPUT_SYMBOLS_SYMBOL_TABLE_H

#include <libelf.h>
#include <stdbool.h>

struct rs_symbol {
    uint64_t start, end;
    const char *name; /* as the linker has it */
};

/* Start from `files`, which may be NULL and must outlive it. They are read at the first use. */
struct rs_symbol_table {
    Elf *files[2];
    struct rs_symbol *items;
    size_t count, capacity;
    bool is_read;
};

/* NULL if the address is within none: in a stripped file, the one before it is another function. */
const struct rs_symbol *rs_symbol_at(struct rs_symbol_table *table, uint64_t address);

void rs_symbol_table_free(struct rs_symbol_table *table);

#endif

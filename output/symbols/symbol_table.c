#include "output/symbols/symbol_table.h"

#include "base/command/memory.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

static void read_section(struct rs_symbol_table *table, Elf *elf, Elf_Scn *section, size_t names)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        uint64_t start = symbol.st_value, end = start + symbol.st_size;
        /* Linkers put what they discard at address 0. */
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF || !start ||
            end <= start)
            continue;
        const char *name = elf_strptr(elf, names, symbol.st_name);
        if (!name || !*name)
            continue;
        table->items =
            rs_reserve(table->items, &table->capacity, table->count + 1, sizeof *table->items);
        table->items[table->count++] = (struct rs_symbol){start, end, name};
    }
}

/* Of one function's names, the one that programmers use comes last: __libc_free, cfree, free. */
static int by_start(const void *left, const void *right)
{
    const struct rs_symbol *a = left, *b = right;
    if (a->start != b->start)
        return a->start > b->start ? 1 : -1;
    size_t x = strspn(a->name, "_"), y = strspn(b->name, "_");
    if (x == y) {
        x = strcspn(a->name, "@");
        y = strcspn(b->name, "@");
    }
    return x == y ? strcmp(b->name, a->name) : x < y ? 1 : -1;
}

static void read_all(struct rs_symbol_table *table)
{
    for (Elf **elf = table->files; elf < table->files + RS_COUNT_OF(table->files); elf++) {
        for (Elf_Scn *section = NULL; *elf && (section = elf_nextscn(*elf, section));) {
            GElf_Shdr header;
            if (gelf_getshdr(section, &header) &&
                (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
                read_section(table, *elf, section, header.sh_link);
        }
    }
    if (table->count)
        qsort(table->items, table->count, sizeof *table->items, by_start);
    table->is_read = true;
}

const struct rs_symbol *rs_symbol_at(struct rs_symbol_table *table, uint64_t address)
{
    if (!table->is_read)
        read_all(table);
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (table->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < table->items[low - 1].end ? &table->items[low - 1] : NULL;
}

void rs_symbol_table_free(struct rs_symbol_table *table)
{
    free(table->items);
}

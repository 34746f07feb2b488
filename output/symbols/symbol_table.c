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

/* By radix: with qsort, this is most of what naming costs a short run. */
static void sort_by_start(struct rs_symbol_table *table)
{
    enum { BITS = 11, DIGITS = 1 << BITS };
    struct rs_symbol *spare = rs_allocate(table->capacity, sizeof *spare);
    uint64_t used = 0;
    for (size_t i = 0; i < table->count; i++)
        used |= table->items[i].start;
    for (unsigned shift = 0; shift < 64 && used >> shift; shift += BITS) {
        struct rs_symbol *from = table->items;
        size_t next[DIGITS + 1] = {0};
        for (size_t i = 0; i < table->count; i++)
            next[(from[i].start >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            next[digit] += next[digit - 1];
        for (size_t i = 0; i < table->count; i++)
            spare[next[(from[i].start >> shift) % DIGITS]++] = from[i];
        table->items = spare;
        spare = from;
    }
    free(spare);
}

/* Of one function's names, the one that programmers use: free, rather than cfree or __libc_free. */
static bool is_plainer(const char *name, const char *other)
{
    size_t own = strspn(name, "_"), others = strspn(other, "_");
    return own != others ? own < others : strcspn(name, "@") < strcspn(other, "@");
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
        sort_by_start(table);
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
    const struct rs_symbol *best = NULL;
    for (size_t i = low; i-- && table->items[i].start == table->items[low - 1].start;)
        if (address < table->items[i].end &&
            (!best || is_plainer(table->items[i].name, best->name)))
            best = &table->items[i];
    return best;
}

void rs_symbol_table_free(struct rs_symbol_table *table)
{
    free(table->items);
}

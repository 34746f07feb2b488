/* debuginfo.h through libdw. Its own search by address is not used: that needs .debug_aranges,
 * which Clang leaves out, and passes over functions in namespaces and Fortran modules. */
#include "output/symbols/debuginfo.h"

#include "base/command/index.h"
#include "base/command/memory.h"
#include "output/symbols/demangle.h"
#include "output/symbols/elf_file.h"
#include "output/symbols/qualify.h"
#include "output/symbols/symbol_table.h"
#include "output/symbols/tail_call.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

enum { NESTING_LIMIT = 64 };

/* Addresses that belong to a compilation unit or a scope. */
struct span {
    uint64_t start, end;
    Dwarf_Die die;
};

struct spans {
    struct span *items;
    size_t count, capacity;
};

struct rs_debuginfo {
    Elf *elf, *separate;
    struct rs_symbol_table symbols;
    uint64_t packed_size;
    bool has_read_units;
    Dwarf *dwarf;
    struct spans units;
    struct rs_index inner; /* struct spans within a unit or a scope, by its DIE's address */
};

static void add_span(struct spans *spans, struct span span)
{
    /* Linkers put what they discard at address 0. */
    if (span.start == 0 || span.end <= span.start)
        return;
    spans->items = rs_reserve(spans->items, &spans->capacity, spans->count + 1, sizeof span);
    spans->items[spans->count++] = span;
}

static void add_ranges(struct spans *spans, Dwarf_Die *die)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        add_span(spans, (struct span){.start = start, .end = end, .die = *die});
}

static int by_start(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void sort_spans(struct spans *spans)
{
    if (spans->count)
        qsort(spans->items, spans->count, sizeof *spans->items, by_start);
}

static struct span *find_span(const struct spans *spans, uint64_t address)
{
    size_t low = 0, high = spans->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (spans->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < spans->items[low - 1].end ? &spans->items[low - 1] : NULL;
}

static void read_units(struct rs_debuginfo *info)
{
    Elf *elf = info->separate ? info->separate : info->elf;
    info->has_read_units = true;
    info->dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;
    while (info->dwarf && dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0)
        add_ranges(&info->units, &die);
    sort_spans(&info->units);
}

static struct span *find_unit(struct rs_debuginfo *info, uint64_t address)
{
    if (!info->has_read_units)
        read_units(info);
    return find_span(&info->units, address);
}

/* The user did not compile it, and so cannot add -g. */
static bool is_packaged(const char *path)
{
    static const char *const starts[] = {"/usr/lib", "/usr/bin/", "/lib/", "/lib64/", "/bin/"};
    for (size_t i = 0; i < RS_COUNT_OF(starts); i++)
        if (strncmp(path, starts[i], strlen(starts[i])) == 0)
            return true;
    const char *name = basename(path);
    return strstr(path, "/lib/python") || strstr(path, "/site-packages/") ||
           strstr(name, "python") == name || strstr(name, "libpython") == name;
}

struct rs_debuginfo *rs_debuginfo_open(const struct rs_module_block *module, const char **problem)
{
    struct rs_debuginfo *info = rs_allocate(1, sizeof *info);
    info->inner.value_size = sizeof(struct spans);
    *problem = is_packaged(module->path) ? "" : "compile with -g, which costs no speed.";
    info->elf = rs_elf_open(module->path);
    if (!info->elf) {
        *problem = "the file cannot be read from here.";
    } else if (!rs_elf_matches(info->elf, module)) {
        *problem = "the file has been rebuilt since the run started.";
        elf_end(info->elf);
        info->elf = NULL;
    }
    if (!rs_elf_has_debug_information(info->elf))
        info->separate = rs_elf_open_debug(module, info->elf);
    info->packed_size = rs_elf_packed_size(info->separate ? info->separate : info->elf);
    info->symbols = (struct rs_symbol_table){.files = {info->elf, info->separate}};
    return info;
}

void rs_debuginfo_close(struct rs_debuginfo *info)
{
    for (uint32_t i = 0; i < info->inner.count; i++)
        free(((struct spans *)info->inner.values)[i].items);
    rs_index_free(&info->inner);
    rs_symbol_table_free(&info->symbols);
    free(info->units.items);
    dwarf_end(info->dwarf);
    elf_end(info->separate);
    elf_end(info->elf);
    free(info);
}

static int add_function(Dwarf_Die *function, void *functions)
{
    add_ranges(functions, function);
    return DWARF_CB_OK;
}

static void add_functions(struct spans *spans, Dwarf_Die *unit)
{
    /* With -gsplit-dwarf, the functions are in a second file. */
    Dwarf_Die split = {0};
    dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    dwarf_getfuncs(split.addr ? &split : unit, add_function, spans, 0);
}

static void add_children(struct spans *spans, Dwarf_Die *scope)
{
    Dwarf_Die die;
    for (int more = dwarf_child(scope, &die); more == 0; more = dwarf_siblingof(&die, &die))
        add_ranges(spans, &die);
}

/* Each DIE is read once, or a function with many calls would cost the square of their number. */
static struct span *find_within(struct rs_debuginfo *info, Dwarf_Die *outer, uint64_t address,
                                void (*add)(struct spans *, Dwarf_Die *))
{
    struct spans *spans = rs_index_at(&info->inner, &outer->addr, sizeof outer->addr);
    if (!spans->items) {
        spans->items = rs_reserve(NULL, &spans->capacity, 1, sizeof *spans->items);
        add(spans, outer);
        sort_spans(spans);
    }
    return find_span(spans, address);
}

/* The function at the address and those inlined there, outermost first. */
static size_t find_scopes(struct rs_debuginfo *info, Dwarf_Die *unit, uint64_t address,
                          Dwarf_Die scopes[NESTING_LIMIT])
{
    size_t count = 0;
    struct span *scope = find_within(info, unit, address, add_functions);
    while (scope && count < NESTING_LIMIT) {
        if (count == 0 || dwarf_tag(&scope->die) == DW_TAG_inlined_subroutine)
            scopes[count++] = scope->die;
        scope = find_within(info, &scope->die, address, add_children);
    }
    return count;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* C++'s mangled names hold the class and namespace, and a library's __libc_malloc is known as
 * malloc; elsewhere the source's own name is best. */
static rs_text name_of(Dwarf_Die *scope, const struct rs_symbol *symbol)
{
    const char *linkage = symbol ? symbol->name : NULL;
    if (!linkage && scope)
        linkage = text_attribute(scope, DW_AT_linkage_name);
    const char *source = scope ? text_attribute(scope, DW_AT_name) : NULL;
    bool linkage_is_better = linkage && (!source || *source == '_' || !strncmp(linkage, "_Z", 2));
    if (linkage)
        return rs_bare_name(linkage_is_better ? linkage : source);
    return source ? rs_qualified_name(scope, rs_bare_name(source)) : 0;
}

static struct rs_location position_of(Dwarf_Die *die, unsigned file_name, unsigned line_name)
{
    Dwarf_Attribute file_attribute, line_attribute;
    Dwarf_Word file = 0, line = 0;
    Dwarf_Die unit;
    Dwarf_Files *files = NULL;
    if (dwarf_formudata(dwarf_attr_integrate(die, file_name, &file_attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr_integrate(die, line_name, &line_attribute), &line) != 0 ||
        !dwarf_cu_die(file_attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return (struct rs_location){0};
    return (struct rs_location){.file = rs_intern(dwarf_filesrc(files, file, NULL, NULL)),
                                .line = (int32_t)line};
}

static struct rs_location line_of(Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    int number = 0;
    if (!line || dwarf_lineno(line, &number) != 0)
        return (struct rs_location){0};
    return (struct rs_location){.file = rs_intern(dwarf_linesrc(line, NULL, NULL)), .line = number};
}

size_t rs_debuginfo_frames(struct rs_debuginfo *info, uint64_t address, struct rs_location frames[],
                           size_t room)
{
    Dwarf_Die scopes[NESTING_LIMIT];
    struct span *unit = find_unit(info, address);
    size_t depth = unit ? find_scopes(info, &unit->die, address, scopes) : 0, count = 0;
    struct rs_location frame = unit ? line_of(&unit->die, address) : (struct rs_location){0};
    for (; depth > 1 && count + 1 < room; depth--) {
        frame.function = name_of(&scopes[depth - 1], NULL);
        frames[count++] = frame;
        frame = position_of(&scopes[depth - 1], DW_AT_call_file, DW_AT_call_line);
    }
    frame.function = name_of(depth ? &scopes[depth - 1] : NULL,
                             depth > 1 ? NULL : rs_symbol_at(&info->symbols, address));
    frames[count++] = frame;
    return count;
}

struct rs_location rs_debuginfo_function(struct rs_debuginfo *info, uint64_t address)
{
    struct span *unit = find_unit(info, address);
    struct span *function = unit ? find_within(info, &unit->die, address, add_functions) : NULL;
    struct rs_location frame = {0};
    if (function)
        frame = position_of(&function->die, DW_AT_decl_file, DW_AT_decl_line);
    if (unit && !frame.file)
        frame = line_of(&unit->die, address);
    frame.function =
        name_of(function ? &function->die : NULL, rs_symbol_at(&info->symbols, address));
    return frame;
}

rs_text rs_debuginfo_symbol(struct rs_debuginfo *info, uint64_t address)
{
    return name_of(NULL, rs_symbol_at(&info->symbols, address));
}

uint64_t rs_debuginfo_packed_size(const struct rs_debuginfo *info)
{
    return info->packed_size;
}

bool rs_debuginfo_tail_call(struct rs_debuginfo *info, uint64_t return_address, const char *callee,
                            struct rs_tail_call *found)
{
    return info->elf && rs_find_tail_call(info->elf, &info->symbols, return_address, callee, found);
}

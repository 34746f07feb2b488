#include "core/imports.h"

#include "core/module.h"
#include "core/slow.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#if defined(__x86_64__)
enum { CALL = R_X86_64_JUMP_SLOT, ADDRESS = R_X86_64_GLOB_DAT, POINTER = R_X86_64_64 };
#elif defined(__aarch64__)
enum { CALL = R_AARCH64_JUMP_SLOT, ADDRESS = R_AARCH64_GLOB_DAT, POINTER = R_AARCH64_ABS64 };
#elif defined(__powerpc64__) && _CALL_ELF == 2
enum { CALL = R_PPC64_JMP_SLOT, ADDRESS = R_PPC64_GLOB_DAT, POINTER = R_PPC64_ADDR64 };
#else
enum { CALL = -1, ADDRESS = -2, POINTER = -3 };
#endif

static atomic_ullong visited_loads; /* the loader's count of loads, as of the last visit */
static atomic_size_t startup_modules;
static rs_import_filter *_Atomic follower_wants;
static rs_import_visitor *_Atomic follower;

static uintptr_t dynamic_value(const struct link_map *map, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader adds the module's address to these, unless the dynamic section is read-only. */
static const void *dynamic_table(const struct link_map *map, ElfW(Sxword) tag)
{
    uintptr_t address = dynamic_value(map, tag);
    return (const void *)(address && address < map->l_addr ? address + map->l_addr : address);
}

static const ElfW(Phdr) *
    segment_at(const struct dl_phdr_info *module, ElfW(Word) type, const void *address)
{
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        if (segment->p_type == type &&
            (uintptr_t)address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

static const char *version_of(const struct link_map *map, size_t symbol)
{
    const ElfW(Versym) *versions = dynamic_table(map, DT_VERSYM);
    const char *names = dynamic_table(map, DT_STRTAB), *file = dynamic_table(map, DT_VERNEED);
    for (size_t files = versions ? dynamic_value(map, DT_VERNEEDNUM) : 0; files > 0; files--) {
        const ElfW(Verneed) *needs = (const void *)file;
        const char *next = file + needs->vn_aux;
        for (size_t count = needs->vn_cnt; count > 0; count--) {
            const ElfW(Vernaux) *version = (const void *)next;
            if (version->vna_other == versions[symbol])
                return names + version->vna_name;
            next += version->vna_next;
        }
        file += needs->vn_next;
    }
    return NULL;
}

/* Without a visitor, only tells whether there is a wanted import. */
static bool scan(const struct link_map *map, const struct rs_importer *importer,
                 rs_import_filter *wanted, rs_import_visitor *visit)
{
    const ElfW(Sym) *symbols = dynamic_table(map, DT_SYMTAB);
    const char *names = dynamic_table(map, DT_STRTAB);
    const struct {
        const ElfW(Rela) * entries;
        size_t first, bytes;
    } tables[] = {
        {dynamic_table(map, DT_RELA), dynamic_value(map, DT_RELACOUNT),
         dynamic_value(map, DT_RELASZ)},
        {dynamic_table(map, DT_JMPREL), 0, dynamic_value(map, DT_PLTRELSZ)},
    };
    for (size_t table = 0; table < RS_COUNT_OF(tables) && symbols && names; table++) {
        size_t count = tables[table].entries ? tables[table].bytes / sizeof(ElfW(Rela)) : 0;
        for (size_t index = tables[table].first; index < count; index++) {
            const ElfW(Rela) *entry = &tables[table].entries[index];
            int type = (int)ELF64_R_TYPE(entry->r_info);
            const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(entry->r_info)];
            if ((type != CALL && type != ADDRESS && type != POINTER) || entry->r_addend ||
                !wanted(names + symbol->st_name))
                continue;
            if (!visit)
                return true;
            void **slot = (void **)(map->l_addr + entry->r_offset);
            struct rs_import import = {
                .name = names + symbol->st_name,
                .version = version_of(map, ELF64_R_SYM(entry->r_info)),
                .slot = slot,
                .is_weak = ELF64_ST_BIND(symbol->st_info) == STB_WEAK,
                .is_call = type == CALL,
                .is_unfilled = type == CALL && segment_at(&importer->module, PT_LOAD, *slot) &&
                               (uintptr_t)*slot != map->l_addr + symbol->st_value,
            };
            visit(importer, &import);
        }
    }
    return false;
}

static bool is_needed_by_earlier(const struct link_map *map)
{
    const char *name = basename(map->l_name);
    for (const struct link_map *other = map->l_prev; other; other = other->l_prev) {
        const char *names = dynamic_table(other, DT_STRTAB);
        for (const ElfW(Dyn) *entry = other->l_ld; names && entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == DT_NEEDED && strcmp(basename(names + entry->d_un.d_val), name) == 0)
                return true;
    }
    return false;
}

/* A search of the loader's list, which stays as it is within a callback of dl_iterate_phdr. */
struct search {
    rs_import_filter *wanted;
    const void *address;
    size_t position, first;
    const struct link_map *map;
    const ElfW(Dyn) * dynamic; /* the map's, by which to tell that it is still loaded */
    struct rs_importer found;
    char plugin[PATH_MAX];
};

/* dlopen appends the library that it was given, and then those that this needs. */
static void note_found(struct search *search, const struct dl_phdr_info *module)
{
    search->found.module = *module;
    search->dynamic = search->map->l_ld;
    const struct link_map *root = search->map;
    size_t position = search->position;
    for (; position >= startup_modules && is_needed_by_earlier(root); position--)
        root = root->l_prev;
    *search->plugin = '\0';
    if (position >= startup_modules)
        strncat(search->plugin, root->l_name, sizeof search->plugin - 1);
}

static int find_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    search->position = search->map ? search->position + 1 : 0;
    search->map = search->map ? search->map->l_next : _r_debug.r_map;
    if (!search->map || search->map->l_name != module->dlpi_name)
        return -1; /* we are in another namespace than the program */
    bool found = search->address ? segment_at(module, PT_LOAD, search->address) != NULL
                                 : search->position >= search->first &&
                                       scan(search->map, NULL, search->wanted, NULL);
    if (found)
        note_found(search, module);
    return found;
}

/* Holding the plugin keeps its modules, and waits for another thread that is loading them. */
static bool find_and_hold(struct search *search)
{
    search->map = NULL;
    if (dl_iterate_phdr(find_module, search) <= 0)
        return false;
    search->found.plugin = *search->plugin ? dlopen(search->plugin, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return true;
}

struct census {
    size_t modules;
    unsigned long long loads;
};

/* Stops at once if nothing was loaded since the last visit. */
static int count_modules(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct census *census = context;
    census->loads = module->dlpi_adds;
    census->modules++;
    return census->loads == visited_loads;
}

static void visit_from(struct search *search, size_t first, rs_import_visitor *visit)
{
    for (search->first = first; find_and_hold(search); search->first = search->position + 1) {
        const struct dl_phdr_info *module = &search->found.module;
        bool is_held = !*search->plugin || search->found.plugin;
        if (is_held && rs_module_path((const void *)search->dynamic) == module->dlpi_name)
            scan(search->map, &search->found, search->wanted, visit);
        if (search->found.plugin)
            dlclose(search->found.plugin);
        dlerror();
    }
}

void rs_imports_visit_new(rs_import_filter *wanted, rs_import_visitor *visit)
{
    struct census census = {0};
    if (dl_iterate_phdr(count_modules, &census))
        return;
    RS_SLOW_PATH(NULL);
    if (!startup_modules)
        startup_modules = census.modules;
    unsigned long long added = census.loads - visited_loads;
    size_t first = visited_loads && added < census.modules ? census.modules - added : 0;
    visit_from(&(struct search){.wanted = wanted}, first, visit);
    if (follower)
        visit_from(&(struct search){.wanted = follower_wants}, first, follower);
    visited_loads = census.loads;
}

void rs_imports_follow(rs_import_filter *wanted, rs_import_visitor *visit)
{
    RS_SLOW_PATH(NULL);
    follower_wants = wanted;
    follower = visit;
    visit_from(&(struct search){.wanted = wanted}, 0, visit);
}

void rs_imports_visit_plugins(rs_import_filter *wanted, rs_import_visitor *visit)
{
    RS_SLOW_PATH(NULL);
    visit_from(&(struct search){.wanted = wanted}, startup_modules, visit);
}

void rs_imports_visit_module(const void *address, rs_import_filter *wanted,
                             rs_import_visitor *visit)
{
    struct search search = {.address = address};
    if (!find_and_hold(&search))
        return;
    scan(search.map, &search.found, wanted, visit);
    if (search.found.plugin)
        dlclose(search.found.plugin);
}

void *rs_plugin_open(const void *address)
{
    struct search search = {.address = address};
    return find_and_hold(&search) ? search.found.plugin : NULL;
}

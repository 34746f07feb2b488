#include "core/module.h"

#include "core/arena.h"
#include "core/map.h"
#include "core/mapping.h"
#include "core/record.h"
#include "core/slow.h"

#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

struct search {
    uintptr_t address;
    struct dl_phdr_info found;
};

/* A module at one address. Never freed, and used again if the same name is loaded there again. */
struct mapping {
    uintptr_t bias;
    struct rs_extent extent;
    uint64_t name;
    uint32_t id; /* its block's; 0 while it is not loaded */
    struct mapping *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rs_map blocks = RS_EMPTY_MAP, mappings = RS_EMPTY_MAP;
static struct mapping *all_mappings;

static int holds_address(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        if (segment->p_type == PT_LOAD &&
            search->address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            search->found = *module;
            return true;
        }
    }
    return false;
}

static void read_build_id(const char *notes, size_t size, size_t alignment,
                          struct rs_module_block *block)
{
    for (size_t offset = 0; offset + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + offset);
        size_t value = (offset + sizeof *note + note->n_namesz + alignment - 1) & -alignment;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_descsz <= sizeof block->build_id &&
            value + note->n_descsz <= size && memcmp(note + 1, "GNU", sizeof "GNU") == 0) {
            block->build_id_length = note->n_descsz;
            memcpy(block->build_id, notes + value, note->n_descsz);
        }
        offset = (value + note->n_descsz + alignment - 1) & -alignment;
    }
}

/* One block serves a file however often and wherever it is loaded. */
static struct rs_module_block *block_for(struct rs_module_block head, const char *path)
{
    head.block.kind = RS_BLOCK_MODULE;
    uint64_t name = rs_hash_text(0, path, strlen(path));
    uint64_t build = rs_hash_text(0, (const char *)head.build_id, head.build_id_length);
    struct rs_module_block *block = rs_map_get(&blocks, name, build);
    if (!block)
        block = rs_record_append_text(&head, offsetof(struct rs_module_block, path), path, NULL,
                                      RS_ROOM_ORDINARY);
    if (block)
        rs_map_put(&blocks, name, build, block);
    return block;
}

uint32_t rs_module_note(const struct rs_module_block *head, const char *path)
{
    RS_SLOW_PATH(&lock);
    const struct rs_module_block *block = block_for(*head, path);
    return block ? block->block.id : 0;
}

static struct rs_module_block *block_of(const struct dl_phdr_info *module)
{
    struct rs_module_block head = {0};
    uintptr_t start = 0;
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        if (segment->p_type == PT_LOAD && !start)
            start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_NOTE)
            read_build_id((const char *)(module->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                          segment->p_align == 8 ? 8 : 4, &head);
    }
    static char resolved[PATH_MAX]; /* under the lock */
    bool found = (*module->dlpi_name != '/' && rs_mapping_path(start, resolved)) ||
                 realpath(*module->dlpi_name ? module->dlpi_name : "/proc/self/exe", resolved);
    return block_for(head, found ? resolved : module->dlpi_name);
}

static uint64_t name_hash(const struct dl_phdr_info *module)
{
    return rs_hash_text(0, module->dlpi_name, strlen(module->dlpi_name));
}

static struct mapping *mapping_of(const struct dl_phdr_info *module)
{
    uint64_t name = name_hash(module);
    struct mapping *mapping = rs_map_get(&mappings, module->dlpi_addr, name);
    if (mapping || !(mapping = rs_arena_allocate(sizeof *mapping)))
        return mapping;
    *mapping = (struct mapping){.bias = module->dlpi_addr, .name = name, .next = all_mappings};
    rs_map_put(&mappings, module->dlpi_addr, name, mapping);
    __atomic_store_n(&all_mappings, mapping, __ATOMIC_RELEASE);
    return mapping;
}

static struct rs_extent extent_of(const struct dl_phdr_info *module)
{
    struct rs_extent extent = {0};
    /* Loadable segments are in the order of their addresses. */
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        if (segment->p_type != PT_LOAD)
            continue;
        if (!extent.end)
            extent.start = module->dlpi_addr + segment->p_vaddr;
        extent.end = module->dlpi_addr + segment->p_vaddr + segment->p_memsz;
    }
    return extent;
}

static uint32_t module_id(const struct dl_phdr_info *module)
{
    RS_SLOW_PATH(&lock);
    struct mapping *mapping = mapping_of(module);
    const struct rs_module_block *block = mapping && !mapping->id ? block_of(module) : NULL;
    if (block) {
        mapping->id = block->block.id;
        mapping->extent = extent_of(module);
    }
    return mapping ? mapping->id : 0;
}

static int is_mapping(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    const struct mapping *mapping = context;
    return module->dlpi_addr == mapping->bias && name_hash(module) == mapping->name;
}

static uint32_t id_of(const struct mapping *mapping)
{
    RS_SLOW_PATH(&lock);
    return mapping->id;
}

static struct mapping retire(struct mapping *mapping)
{
    RS_SLOW_PATH(&lock);
    struct mapping before = *mapping;
    mapping->id = 0;
    return before;
}

/* The loader is asked without our lock, which a thread that holds the loader's may be waiting for.
 */
void rs_modules_sweep(void (*unloaded)(uint32_t module, uintptr_t start, uintptr_t end))
{
    struct mapping *mapping = __atomic_load_n(&all_mappings, __ATOMIC_ACQUIRE);
    for (; mapping; mapping = mapping->next) {
        if (!id_of(mapping) || dl_iterate_phdr(is_mapping, mapping))
            continue;
        struct mapping gone = retire(mapping);
        if (gone.id)
            unloaded(gone.id, gone.extent.start, gone.extent.end);
    }
}

struct rs_code rs_module_locate(const void *address)
{
    RS_SLOW_PATH(NULL);
    struct search search = {.address = (uintptr_t)address};
    uint32_t module = dl_iterate_phdr(holds_address, &search) ? module_id(&search.found) : 0;
    return (struct rs_code){.address = search.address - (module ? search.found.dlpi_addr : 0),
                            .module = module};
}

const void *rs_module_address(struct rs_code code)
{
    RS_SLOW_PATH(&lock);
    for (const struct mapping *mapping = all_mappings; mapping; mapping = mapping->next)
        if (mapping->id && mapping->id == code.module)
            return (const void *)(mapping->bias + code.address);
    return NULL;
}

const char *rs_module_path(const void *address)
{
    struct search search = {.address = (uintptr_t)address};
    return dl_iterate_phdr(holds_address, &search) ? search.found.dlpi_name : NULL;
}

struct rs_extent rs_module_extent(const void *address)
{
    struct search search = {.address = (uintptr_t)address};
    dl_iterate_phdr(holds_address, &search);
    return extent_of(&search.found);
}

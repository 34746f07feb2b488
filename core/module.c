#include "core/module.h"

#include "core/map.h"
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

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rs_map modules;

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

static struct rs_module_block *append_module(const struct dl_phdr_info *module)
{
    struct rs_module_block head = {.block.kind = RS_BLOCK_MODULE};
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        if (segment->p_type == PT_NOTE)
            read_build_id((const char *)(module->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                          segment->p_align == 8 ? 8 : 4, &head);
    }
    static char resolved[PATH_MAX]; /* under the lock */
    const char *path =
        realpath(*module->dlpi_name ? module->dlpi_name : "/proc/self/exe", resolved);
    return rs_record_append_text(&head, offsetof(struct rs_module_block, path),
                                 path ? path : module->dlpi_name, NULL, RS_ROOM_ORDINARY);
}

static uint32_t module_id(const struct dl_phdr_info *module)
{
    RS_SLOW_PATH(&lock);
    if (!modules.entries)
        rs_map_init(&modules);
    /* The name is part of the key: after dlclose, another module may take the address. */
    uint64_t name = rs_hash_text(0, module->dlpi_name, strlen(module->dlpi_name));
    struct rs_module_block *block = rs_map_get(&modules, module->dlpi_addr, name);
    if (!block && (block = append_module(module)))
        rs_map_put(&modules, module->dlpi_addr, name, block);
    return block ? block->block.id : 0;
}

struct rs_code rs_module_locate(const void *address)
{
    RS_SLOW_PATH(NULL);
    struct search search = {.address = (uintptr_t)address};
    uint32_t module = dl_iterate_phdr(holds_address, &search) ? module_id(&search.found) : 0;
    return (struct rs_code){.address = search.address - (module ? search.found.dlpi_addr : 0),
                            .module = module};
}

const char *rs_module_path(const void *address)
{
    struct search search = {.address = (uintptr_t)address};
    return dl_iterate_phdr(holds_address, &search) ? search.found.dlpi_name : NULL;
}

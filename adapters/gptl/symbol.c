#include "adapters/gptl/symbol.h"

#include "adapters/gptl/blocks.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static const char *exported_name(const char *path, uint64_t offset)
{
    /* The program itself is the one module that cannot be opened by its path. */
    void *module = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!module)
        module = dlopen(NULL, RTLD_LAZY);
    struct link_map *map;
    if (!module || dlinfo(module, RTLD_DI_LINKMAP, &map) != 0)
        return NULL;
    void *address = (void *)(map->l_addr + offset);
    Dl_info info;
    bool found = dladdr(address, &info) && info.dli_saddr == address;
    dlclose(module);
    return found ? info.dli_sname : NULL;
}

void rs_gptl_symbol(struct rs_code code, char *text, size_t size)
{
    const struct rs_module_block *module = rs_gptl_block(code.module);
    const char *name = module ? exported_name(module->path, code.address) : NULL;
    if (name)
        snprintf(text, size, "%s", name);
    else
        snprintf(text, size, "%.100s+0x%" PRIx64, module ? basename(module->path) : "",
                 code.address);
}

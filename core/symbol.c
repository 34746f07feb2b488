#include "core/symbol.h"

#include "core/slow.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

struct nth_module {
    unsigned to_skip;
    char *path;
};

/* dlopen must not be called from within the walk. */
static int copy_nth_path(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct nth_module *search = context;
    if (!*module->dlpi_name || search->to_skip--)
        return false;
    search->path = strdup(module->dlpi_name);
    return true;
}

static void *find_in_local_libraries(const char *name)
{
    const void *global = dlsym(RTLD_DEFAULT, name); /* ours, or one that leads to ours */
    for (unsigned index = 0;; index++) {
        struct nth_module search = {.to_skip = index};
        if (!dl_iterate_phdr(copy_nth_path, &search))
            return NULL;
        void *library = search.path ? dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        free(search.path);
        void *symbol = library ? dlsym(library, name) : NULL;
        if (library)
            dlclose(library);
        Dl_info found, self;
        if (symbol && symbol != global && dladdr(symbol, &found) &&
            dladdr((void *)copy_nth_path, &self) && found.dli_fbase != self.dli_fbase)
            return symbol;
    }
}

void *rs_next_symbol(const char *name)
{
    RS_SLOW_PATH(NULL);
    void *symbol = dlsym(RTLD_NEXT, name);
    if (!symbol)
        symbol = find_in_local_libraries(name);
    dlerror();
    return symbol;
}

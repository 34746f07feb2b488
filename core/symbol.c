#include "core/symbol.h"

#include "core/module.h"
#include "core/slow.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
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

void *rs_find_symbol(const char *name,
                     bool (*accepts)(void *library, const char *name, const void *symbol))
{
    for (unsigned index = 0;; index++) {
        struct nth_module search = {.to_skip = index};
        if (!dl_iterate_phdr(copy_nth_path, &search))
            return NULL;
        void *library = search.path ? dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        free(search.path);
        if (!library)
            continue;
        void *symbol = dlsym(library, name);
        bool accepted = symbol && accepts(library, name, symbol);
        dlclose(library);
        if (accepted)
            return symbol;
    }
}

static bool is_c_library(const char *path)
{
    return path &&
           (strcmp(basename(path), LIBC_SO) == 0 || strcmp(basename(path), LIBPTHREAD_SO) == 0);
}

/* The global definition is ours, or one that leads to ours. But the C library precedes us when only
 * a library of the program is linked with us, and our own calls still reach our definitions. */
static bool is_hidden(void *library, const char *name, const void *symbol)
{
    (void)library;
    const char *path = rs_module_path(symbol);
    if (!path || path == rs_module_path((const void *)is_hidden))
        return false;
    return symbol != dlsym(RTLD_DEFAULT, name) || is_c_library(path);
}

static _Atomic enum { UNKNOWN, FIRST, SPARE } standing;

/* Now, since a later caller may be awaited by a thread that holds the loader. */
__attribute__((constructor)) static void find_standing(void)
{
    RS_SLOW_PATH(NULL);
    void *first = dlsym(RTLD_DEFAULT, "rankscope_private_runtime_attach"); /* every release's */
    if (!first)
        dlerror();
    bool is_spare = first && rs_module_path(first) != rs_module_path((const void *)find_standing);
    standing = is_spare ? SPARE : FIRST;
}

bool rs_is_spare_copy(void)
{
    if (standing == UNKNOWN)
        find_standing();
    return standing == SPARE;
}

void *rs_next_symbol(const char *name)
{
    RS_SLOW_PATH(NULL);
    void *symbol = dlsym(RTLD_NEXT, name);
    const char *path = symbol ? rs_module_path(symbol) : NULL;
    void *spare =
        path && !is_c_library(path) ? dlsym(RTLD_NEXT, "rankscope_private_next_symbol") : NULL;
    if (spare && rs_module_path(spare) == path)
        return ((__typeof__(rs_next_symbol) *)spare)(name);
    if (!symbol)
        symbol = rs_find_symbol(name, is_hidden);
    dlerror();
    return symbol;
}

void rs_keep_loaded(const void *code)
{
    const char *path = rs_module_path(code);
    if (path && *path)
        dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
}

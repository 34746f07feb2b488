/* Finding the definitions that ours hide. */
#include "core/module.h"
#include "core/slow.h"
#include "core/warn.h"
#include "pmpi/build.h"
#include "pmpi/library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

struct nth_module {
    unsigned to_skip;
    char *path;
};

static int copy_nth_path(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct nth_module *search = context;
    if (search->to_skip--)
        return false;
    search->path = strdup(module->dlpi_name);
    return true;
}

static bool is_ours(const void *code)
{
    return rs_module_path(code) == rs_module_path((const void *)is_ours);
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The handle is kept, so that the library cannot be unloaded from under a pointer of ours. */
static void *find_in(void *library, const char *name)
{
    void *symbol = library ? dlsym(library, name) : NULL;
    if (symbol && !is_ours(symbol))
        return symbol;
    if (library)
        dlclose(library);
    return NULL;
}

/* Python and other hosts load MPI with RTLD_LOCAL, out of RTLD_NEXT's sight. */
static void *find_in_loaded(const char *name)
{
    for (unsigned index = 1;; index++) {
        struct nth_module search = {.to_skip = index};
        if (!dl_iterate_phdr(copy_nth_path, &search))
            return NULL;
        void *symbol = NULL;
        if (search.path && strstr(base_name(search.path), "mpi"))
            symbol = find_in(dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD), name);
        free(search.path);
        if (symbol)
            return symbol;
    }
}

/* A linker that saw us define every MPI function may have dropped MPI itself. */
static void *find_in_built_against(const char *name)
{
    static const char *const libraries[] = {RS_MPI_LIBRARIES};
    bool is_fortran = *name == 'm';
    for (size_t index = is_fortran; index < (is_fortran ? RS_COUNT_OF(libraries) : 1); index++) {
        void *library = dlopen(base_name(libraries[index]), RTLD_LAZY | RTLD_NOLOAD);
        if (!library)
            library = dlopen(libraries[index], RTLD_LAZY | RTLD_GLOBAL);
        if (!library)
            library = dlopen(base_name(libraries[index]), RTLD_LAZY | RTLD_GLOBAL);
        void *symbol = find_in(library, name);
        if (symbol)
            return symbol;
    }
    return NULL;
}

static rs_word missing_function(void)
{
    return MPI_ERR_OTHER;
}

rs_any_function rs_mpi_next(const char *name)
{
    RS_SLOW_PATH(NULL);
    void *symbol = dlsym(RTLD_NEXT, name);
    if (!symbol)
        symbol = find_in_loaded(name);
    if (!symbol)
        symbol = find_in_built_against(name);
    dlerror();
    if (symbol)
        return (rs_any_function)symbol;
    rs_say("no MPI library in this program has %s", name);
    return (rs_any_function)missing_function;
}

const char *rs_mpi_earlier_tool(void)
{
    /* A program may define a few functions itself; they are its own business. */
    const void *first = dlsym(RTLD_DEFAULT, "MPI_Init");
    const char *path = first && !is_ours(first) ? rs_module_path(first) : NULL;
    return path && *path && !rs_mpi_owns(first) ? path : NULL;
}

bool rs_mpi_owns(const void *code)
{
    const char *path = rs_module_path(code);
    if (!path)
        return false;
    const char *name = base_name(path);
    return path == rs_module_path((const void *)rs_mpi.Comm_rank) ||
           (strncmp(name, "libmpi", strlen("libmpi")) == 0 &&
            (strstr(name, "fort") || strstr(name, "mpifh") || strstr(name, "usempi")));
}

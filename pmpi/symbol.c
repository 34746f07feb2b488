#include "pmpi/symbol.h"

#include "core/module.h"
#include "core/symbol.h"
#include "pmpi/build.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>

/* Every MPI has this function. A stub has no use for it, and we do not define it. */
#define MARK_OF_MPI "PMPI_Graph_neighbors_count"

atomic_bool rs_mpi_live;

static void *_Atomic mark; /* that function of the program's MPI */
static atomic_bool is_global, is_held;

bool rs_is_our_code(const void *code)
{
    return code && rs_module_path(code) == rs_module_path((const void *)rs_is_our_code);
}

static bool mpi_is_loaded(void)
{
    Dl_info found;
    return is_held || (mark && dladdr(mark, &found) && found.dli_saddr == mark);
}

bool rs_mpi_is_in(void *scope)
{
    void *found = dlsym(scope, MARK_OF_MPI);
    if (found && found != mark && !mpi_is_loaded()) {
        is_global = found == dlsym(RTLD_NEXT, MARK_OF_MPI);
        mark = found;
    }
    return found && found == mark;
}

bool rs_mpi_owns(const void *code)
{
    const char *path = rs_module_path(code);
    if (!path)
        return false;
    const char *name = basename(path);
    return path == rs_module_path(mark) ||
           (strncmp(name, "libmpi", strlen("libmpi")) == 0 &&
            (strstr(name, "fort") || strstr(name, "mpifh") || strstr(name, "usempi")));
}

/* Python and other hosts load MPI with RTLD_LOCAL, out of RTLD_NEXT's sight. */
static bool is_mpis_own(void *library, const char *name, const void *symbol)
{
    (void)name, (void)symbol;
    struct link_map *map;
    return dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) == 0 && rs_mpi_owns(map->l_ld) &&
           rs_mpi_is_in(library);
}

void *rs_mpi_find_in_built_against(const char *name)
{
    static const char *const libraries[] = {RS_MPI_LIBRARIES};
    bool is_fortran = *name == 'm';
    for (size_t index = is_fortran; index < (is_fortran ? RS_COUNT_OF(libraries) : 1); index++) {
        void *library = dlopen(basename(libraries[index]), RTLD_LAZY | RTLD_NOLOAD);
        if (!library)
            library = dlopen(libraries[index], RTLD_LAZY | RTLD_GLOBAL);
        if (!library)
            library = dlopen(basename(libraries[index]), RTLD_LAZY | RTLD_GLOBAL);
        void *symbol = library && rs_mpi_is_in(library) ? dlsym(library, name) : NULL;
        if (symbol)
            return symbol;
    }
    return NULL;
}

void *rs_mpi_later_definition(const char *name)
{
    return is_global ? dlsym(RTLD_NEXT, name) : NULL;
}

void *rs_mpi_find(const char *name)
{
    void *symbol = rs_mpi_later_definition(name);
    if (!symbol && mark)
        symbol = rs_find_symbol(name, is_mpis_own);
    return symbol ? symbol : rs_next_symbol(name);
}

const char *rs_mpi_hold(void)
{
    if (!rs_mpi_is_in(RTLD_NEXT) && !rs_mpi_find("MPI_Init"))
        rs_mpi_find_in_built_against("MPI_Init");
    if (!mpi_is_loaded())
        return NULL;
    rs_keep_loaded(mark);
    is_held = true;
    return rs_module_path(mark);
}

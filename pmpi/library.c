#include "pmpi/library.h"

#include "core/module.h"
#include "core/settings.h"
#include "core/slow.h"
#include "core/warn.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* Libraries of one kind share their handles and constants. */
enum kind { OPEN_MPI_KIND, MPICH_KIND, STANDARD_ABI_KIND };

#if defined(MPI_ABI_VERSION) && MPI_ABI_VERSION > 0
#define BUILT_KIND STANDARD_ABI_KIND
#define BUILT_NAME "the standard MPI ABI"
#elif defined(OPEN_MPI)
#define BUILT_KIND OPEN_MPI_KIND
#define TEXT_OF(macro) #macro
#define VERSION_OF(major, minor) TEXT_OF(major) "." TEXT_OF(minor)
#define BUILT_NAME "Open MPI " VERSION_OF(OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION)
#elif defined(MPICH_VERSION)
#define BUILT_KIND MPICH_KIND
#define BUILT_NAME "MPICH " MPICH_VERSION
#else
#define BUILT_KIND MPICH_KIND
#define BUILT_NAME "an MPI of MPICH's kind"
#endif

enum { LONGEST_VERSION = 16384, NAME_LIMIT = 160 };

struct rs_mpi_functions rs_mpi;

#ifdef OPEN_MPI
#define DEFINE_HANDLE(name) void *rs_##name;
RS_OPEN_MPI_HANDLES(DEFINE_HANDLE)

/* The program may hold the one copy that counts. */
static void *find_handle(void *library, const char *name)
{
    void *handle = dlsym(RTLD_DEFAULT, name);
    return handle ? handle : dlsym(library, name);
}
#endif

static enum kind kind_of(void *library, const char *path)
{
    if (strstr(path, "libmpi_abi"))
        return STANDARD_ABI_KIND;
    return dlsym(library, "ompi_mpi_comm_world") ? OPEN_MPI_KIND : MPICH_KIND;
}

const char *rs_mpi_name(void)
{
    static char name[NAME_LIMIT];
    char *version = *name ? NULL : calloc(1, LONGEST_VERSION);
    int length;
    if (version && rs_mpi.Get_library_version(version, &length) == MPI_SUCCESS) {
        size_t used = 0;
        for (const char *next = version; !strchr(",\n", *next) && used < sizeof name - 1; next++) {
            bool is_space = *next == ' ' || *next == '\t';
            if (!is_space || (used && name[used - 1] != ' '))
                name[used++] = is_space ? ' ' : *next;
        }
    }
    free(version);
    return name;
}

/* We cannot ask an MPI whose handles we do not know. */
static bool launcher_says_first_rank(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
                                            "SLURM_PROCID"};
    for (size_t index = 0; index < RS_COUNT_OF(variables); index++) {
        const char *rank = getenv(variables[index]);
        if (rank)
            return strcmp(rank, "0") == 0;
    }
    return true;
}

static bool bind_library(void)
{
    RS_SLOW_PATH(NULL);
#define BIND_FUNCTION(name) rs_mpi.name = (__typeof__(rs_mpi.name))rs_mpi_next("PMPI_" #name);
    BIND_FUNCTION(Get_library_version)
    const char *path = rs_module_path((const void *)rs_mpi.Get_library_version);
    void *library = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    bool fits = library && kind_of(library, path) == BUILT_KIND;
    if (fits) {
        RS_MPI_3_FUNCTIONS(BIND_FUNCTION)
        /* An older release of the same kind lacks these. */
#define BIND_IF_THERE(name) rs_mpi.name = (__typeof__(rs_mpi.name))dlsym(library, "PMPI_" #name);
        RS_MPI_4_FUNCTIONS(BIND_IF_THERE)
#ifdef OPEN_MPI
#define BIND_HANDLE(name) rs_##name = find_handle(library, #name);
        RS_OPEN_MPI_HANDLES(BIND_HANDLE)
#endif
    } else if (rs_setting_number(RS_SETTING_ENABLE) && launcher_says_first_rank()) {
        rs_say("this library was built for " BUILT_NAME ", but the program uses %s (%s), so it "
               "runs unprofiled. Use a build for that MPI; rankscope-run picks one",
               rs_mpi_name(), path ? path : "?");
    }
    dlerror();
    return fits;
}

bool rs_mpi_bind(void)
{
    static bool tried, fits;
    if (!tried)
        fits = bind_library();
    tried = true;
    return fits;
}

#include "pmpi/library.h"

#include "base/settings.h"
#include "core/slow.h"
#include "core/symbol.h"
#include "core/warn.h"
#include "pmpi/build.h"
#include "pmpi/references.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* Libraries of one kind share their handles and constants. */
enum kind { OPEN_MPI_KIND, MPICH_KIND, STANDARD_ABI_KIND, UNKNOWN_KIND };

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
#elif defined(MPICH) || defined(MPICH_NAME)
#define BUILT_KIND MPICH_KIND
#define BUILT_NAME "an MPI of MPICH's kind"
#else
/* Such a build serves the library that it was made for, and no other. */
#define BUILT_KIND UNKNOWN_KIND
#define BUILT_NAME "another MPI library"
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
    if (dlsym(library, "ompi_mpi_comm_world"))
        return OPEN_MPI_KIND;
    /* MPICH's mpi.h makes MPI_DUP_FN this, so all that run its programs have it: Intel MPI, MVAPICH
     * and Cray's among them. */
    return dlsym(library, "MPIR_Dup_fn") ? MPICH_KIND : UNKNOWN_KIND;
}

static bool is_built_kind(void *library, const char *path)
{
    static const char *const built[] = {RS_MPI_LIBRARIES};
    enum kind kind = kind_of(library, path);
    return kind == BUILT_KIND &&
           (kind != UNKNOWN_KIND || strcmp(basename(path), basename(built[0])) == 0);
}

const char *rs_mpi_name(void)
{
    static char name[NAME_LIMIT];
    char *version = *name || !rs_mpi.Get_library_version ? NULL : calloc(1, LONGEST_VERSION);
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
    return *name ? name : "an MPI that gives no name";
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

static bool bind_library(const char *path)
{
    void *library = dlopen(*path ? path : NULL, RTLD_LAZY | RTLD_NOLOAD);
    bool fits = library && is_built_kind(library, path);
#define BIND_IF_THERE(name) rs_mpi.name = (__typeof__(rs_mpi.name))rs_mpi_find("PMPI_" #name);
    BIND_IF_THERE(Get_library_version)
    if (fits) {
#define BIND_FUNCTION(name) BIND_IF_THERE(name) fits &= rs_mpi.name != NULL;
        RS_MPI_3_FUNCTIONS(BIND_FUNCTION)
        /* An older release of the same kind lacks these. */
        RS_MPI_4_FUNCTIONS(BIND_IF_THERE)
#ifdef OPEN_MPI
#define BIND_HANDLE(name) rs_##name = find_handle(library, #name);
        RS_OPEN_MPI_HANDLES(BIND_HANDLE)
#endif
    }
    if (!fits && rs_setting_number(RS_SETTING_ENABLE) && launcher_says_first_rank())
        rs_say("this library was built for " BUILT_NAME ", but the program uses %s (%s), so it "
               "runs unprofiled. Use a build for that MPI; rankscope-run picks one",
               rs_mpi_name(), path);
    return fits;
}

enum rs_mpi_fit rs_mpi_bind(void)
{
    static enum rs_mpi_fit fit = RS_MPI_STUB;
    RS_SLOW_PATH(NULL);
    rs_references_review();
    const char *path = fit == RS_MPI_STUB ? rs_mpi_hold() : NULL;
    if (path)
        fit = bind_library(path) ? RS_MPI_FITS : RS_MPI_FOREIGN;
    dlerror();
    return fit;
}

static rs_word missing_function(void)
{
    return MPI_ERR_OTHER;
}

rs_any_function rs_mpi_next(const char *name)
{
    RS_SLOW_PATH(NULL);
    rs_references_review();
    void *symbol = rs_mpi_find(name);
    if (!symbol)
        symbol = rs_mpi_find_in_built_against(name);
    if (!symbol) {
        rs_say("no MPI library in this program has %s", name);
        symbol = (void *)missing_function;
    }
    rs_keep_loaded(symbol);
    dlerror();
    return (rs_any_function)symbol;
}

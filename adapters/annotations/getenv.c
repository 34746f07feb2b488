/* Kokkos and NVTX look for their tool in the environment. Setting those variables would reach the
 * program's children and its own logic, and Kokkos aborts or warns if they disagree with anything.
 * So the environment stays as it is, and we attach when a library asks and finds nothing. */
#include "adapters/annotations/range.h"
#include "adapters/kokkos/kokkos.h"
#include "adapters/nvtx/nvtx.h"
#include "core/slow.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

/* Allocators and sanitizers call getenv before anything has started, even from within dlsym. */
#define EARLY __attribute__((no_sanitize_address, no_sanitize_thread))

static EARLY char *search_environment(const char *name)
{
    for (char **entry = environ; entry && *entry && *name; entry++) {
        size_t same = 0;
        while (name[same] && name[same] == (*entry)[same])
            same++;
        if (!name[same] && (*entry)[same] == '=')
            return *entry + same + 1;
    }
    return NULL;
}

static char *(*_Atomic next_getenv)(const char *) = search_environment;

__attribute__((constructor)) static void find_next(void)
{
    RS_SLOW_PATH(NULL);
    void *next = dlsym(RTLD_NEXT, "getenv");
    if (next)
        next_getenv = (char *(*)(const char *))next;
    else
        dlerror();
}

static RS_NOINLINE char *answer(const char *name)
{
    bool is_kokkos = strcmp(name, "KOKKOS_PROFILE_LIBRARY") == 0;
    if (rs_slow_depth || (!is_kokkos && strcmp(name, "NVTX_INJECTION64_PATH") != 0))
        return NULL;
    RS_SLOW_PATH(NULL);
    if (!rs_ranges_wanted())
        return NULL;
    if (!is_kokkos)
        return (char *)rs_nvtx_offer(name);
    rs_kokkos_attach(name);
    return NULL;
}

/* Weak, so that a program that links us statically may have its own. */
RS_EXPORT EARLY __attribute__((weak)) char *getenv(const char *name)
{
    /* A library's resolver of indirect functions may run before the loader has relocated us. The C
     * library has no environment yet either. */
    static const volatile void *const volatile self = &self;
    if (self != &self)
        return NULL;
    char *value = next_getenv(name);
    bool may_ask = (name[0] == 'K' && name[1] == 'O') || (name[0] == 'N' && name[1] == 'V');
    return value || !may_ask ? value : answer(name);
}

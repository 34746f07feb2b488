/* dlsym and dladdr, which tell of MPI's functions what they would without us. The one difference is
 * that a function of the program's MPI is handed out as our entry point, so that its calls count.
 *
 * Sanitizers and allocators call dlsym before anything has started, and the C library tells who
 * asks by the return address. So this file is always optimised, for the tail call, and never
 * sanitized. */
#include "core/slow.h"
#include "pmpi/references.h"
#include "pmpi/symbol.h"
#include "runtime/offers.h"

#include <dlfcn.h>
#include <link.h>

/* AddressSanitizer's runtime refuses to start after another library, which might hide its malloc.
 */
const char *sanitizer_defaults(void) __asm__("__asan_default_options") RS_EXPORT;
const char *sanitizer_defaults(void)
{
    return "verify_asan_link_order=0";
}

/* Other processors have no tail call into another library, or have not been tried. */
#if defined(__x86_64__) || defined(__aarch64__)
#ifdef __x86_64__
#define FIRST_GLIBC "GLIBC_2.2.5"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#endif

/* Another preloaded library may define it too. There is none if the C library precedes us, as it
 * does when only a library of the program is linked with us. Our own calls then need the first. */
static RS_NOINLINE void *next_definition(void **known, const char *name)
{
    void *function = __atomic_load_n(known, __ATOMIC_RELAXED);
    if (!function) {
        __typeof__(dlsym) *look_up = dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC);
        void *scope = look_up ? RTLD_NEXT : RTLD_DEFAULT;
        look_up = look_up ? look_up : dlvsym(scope, "dlsym", FIRST_GLIBC);
        function = look_up(scope, name);
        __atomic_store_n(known, function, __ATOMIC_RELAXED);
    }
    return function;
}

/* Returns whether the handle is one of dlmopen's, whose namespace has no preloaded library. */
static bool examine_plugin(void *handle)
{
    rs_references_review(); /* for a module that has not called __gmon_start__ */
    Lmid_t namespace;
    struct link_map *plugin;
    if (dlinfo(handle, RTLD_DI_LMID, &namespace) != 0 || namespace == LM_ID_BASE)
        return false;
    RS_SLOW_PATH(NULL);
    if (dlsym(handle, "PMPI_Init") && dlinfo(handle, RTLD_DI_LINKMAP, (void *)&plugin) == 0)
        rs_references_note_unseen(plugin->l_name, "was loaded by dlmopen, with an MPI of its own");
    return true;
}

struct answer {
    bool is_given;
    void *address;
};

static RS_NOINLINE struct answer answer_for(void *handle, const char *name, const void *caller)
{
    struct answer answer = {0};
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT && examine_plugin(handle))
        return answer;
    if (rs_is_mpi_name(name))
        answer.is_given = rs_references_look_up(handle, name, caller, &answer.address);
    else if (handle == RTLD_DEFAULT && rs_may_be_offered(name))
        answer.is_given = (answer.address = rs_offered_function(name)) != NULL;
    return answer;
}

RS_EXPORT void *dlsym(void *restrict handle, const char *restrict name)
{
    static void *known;
    __typeof__(dlsym) *next = (__typeof__(dlsym) *)next_definition(&known, "dlsym");
    if (!rs_slow_depth) {
        struct answer answer = answer_for(handle, name, __builtin_return_address(0));
        if (answer.is_given)
            return answer.address;
    }
    return next(handle, name);
}

/* The function that an entry point of ours stands for. Any other address stands for itself. */
static const void *meant_address(const void *address)
{
    static void *known;
    __typeof__(dladdr) *next = (__typeof__(dladdr) *)next_definition(&known, "dladdr");
    Dl_info place;
    if (rs_slow_depth || !rs_is_our_code(address) || !next(address, &place) ||
        place.dli_saddr != address || !rs_is_mpi_name(place.dli_sname))
        return address;
    RS_SLOW_PATH(NULL);
    const void *meant = rs_mpi_find(place.dli_sname);
    dlerror();
    return meant ? meant : address;
}

RS_EXPORT int dladdr(const void *address, Dl_info *info)
{
    static void *known;
    return ((__typeof__(dladdr) *)next_definition(&known, "dladdr"))(meant_address(address), info);
}

RS_EXPORT int dladdr1(const void *address, Dl_info *info, void **extra_info, int flags)
{
    static void *known;
    __typeof__(dladdr1) *next = (__typeof__(dladdr1) *)next_definition(&known, "dladdr1");
    return next(meant_address(address), info, extra_info, flags);
}
#endif

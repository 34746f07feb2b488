#include "papi/library.h"

#include "base/compiler.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { OLDEST_MAJOR = 5, NEWEST_MAJOR = 9, NEWEST_MINOR = 9 };

struct rs_papi rs_papi;
__typeof__(rs_pfm_encode) rs_pfm_encode;
static char problem[512];
static int version;

static int note_papi(struct dl_phdr_info *module, size_t size, void *found)
{
    (void)size;
    const char *name = basename(module->dlpi_name);
    if (strncmp(name, "libpapi.so", strlen("libpapi.so")) != 0)
        return 0;
    *(const char **)found = module->dlpi_name;
    return 1;
}

void *rs_papi_loaded(void)
{
    const char *path = NULL;
    dl_iterate_phdr(note_papi, (void *)&path);
    return path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static const char *explain_loader_error(void)
{
    snprintf(problem, sizeof problem,
             "PAPI cannot be loaded (%s); install it on this node, or add its directory to "
             "LD_LIBRARY_PATH",
             dlerror());
    return problem;
}

/* With an empty directory, the loader searches. */
static void *load(const char *directory, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s%s", directory, *directory ? "/" : "", name);
    return dlopen(path, RTLD_LAZY | RTLD_LOCAL);
}

/* Each minor release has a name of its own, and compute nodes often lack the one without any. */
static void *load_any_release(const char *directory)
{
    void *library = load(directory, "libpapi.so");
    for (int major = NEWEST_MAJOR; major >= OLDEST_MAJOR; major--) {
        for (int minor = NEWEST_MINOR; minor >= -1 && !library; minor--) {
            char name[64];
            int length = snprintf(name, sizeof name, "libpapi.so.%d", major);
            if (minor >= 0)
                snprintf(name + length, sizeof name - (size_t)length, ".%d", minor);
            library = load(directory, name);
        }
    }
    return library;
}

static void *find_papi(void)
{
    void *library = rs_papi_loaded();
    library = library ? library : load(RS_PAPI_DIRECTORY, RS_PAPI_SONAME);
    library = library ? library : load("", RS_PAPI_SONAME);
    if (library)
        return library;
    explain_loader_error();
    library = load_any_release(RS_PAPI_DIRECTORY);
    return library ? library : load_any_release("");
}

const char *rs_papi_open(void)
{
    void *library = find_papi();
    if (!library)
        return problem;

    static const struct {
        const char *name;
        void **function;
    } wanted[] = {
#define ENTRY(name) {"PAPI_" #name, (void **)&rs_papi.name},
        RS_PAPI_FUNCTIONS(ENTRY)
#undef ENTRY
    };
    for (size_t i = 0; i < RS_COUNT_OF(wanted); i++) {
        *wanted[i].function = dlsym(library, wanted[i].name);
        if (!*wanted[i].function)
            return explain_loader_error();
    }
    rs_pfm_encode = (__typeof__(rs_pfm_encode))dlsym(library, "pfm_get_os_event_encoding");
    return NULL;
}

/* PAPI starts only when it is told its own version, which it has no way to tell before. */
static int initialize(void)
{
    int result = rs_papi.library_init(PAPI_VER_CURRENT);
    for (int major = NEWEST_MAJOR; major >= OLDEST_MAJOR; major--)
        for (int minor = 0; minor <= NEWEST_MINOR && result == PAPI_EINVAL; minor++)
            result = rs_papi.library_init(PAPI_VERSION_NUMBER(major, minor, 0, 0));
    return result;
}

/* The kernel's id, since that is also how PAPI files the thread that an event set attaches to. */
static unsigned long thread_id(void)
{
    return (unsigned long)syscall(SYS_gettid);
}

const char *rs_papi_start(void)
{
    int result = version = initialize();
    if (result > 0)
        result = rs_papi.thread_init(thread_id);
    if (result == PAPI_OK)
        return NULL;
    snprintf(problem, sizeof problem,
             "PAPI failed to start (%s); papi_component_avail on this node shows why",
             rs_papi.strerror(result));
    return problem;
}

int rs_papi_version(void)
{
    return version;
}

const PAPI_event_info_t *rs_papi_describe(int code)
{
    static union {
        PAPI_event_info_t info;
        char as_later_versions_may_grow[1 << 16];
    } buffer;
    memset(&buffer.info, 0, sizeof buffer.info);
    return rs_papi.get_event_info(code, &buffer.info) == PAPI_OK ? &buffer.info : NULL;
}

const char *rs_papi_component_name(int component)
{
    const PAPI_component_info_t *info = rs_papi.get_component_info(component);
    return info ? info->name : "";
}

enum rs_scope rs_papi_scope(int component)
{
    static const char *const of_process[] = {"sde",  "appio",    "io",       "cuda",
                                             "rocm", "rocp_sdk", "intel_gpu"};
    const char *name = rs_papi_component_name(component);
    if (strcmp(name, "perf_event") == 0)
        return RS_SCOPE_THREAD;
    for (size_t i = 0; i < RS_COUNT_OF(of_process); i++)
        if (strcmp(name, of_process[i]) == 0)
            return RS_SCOPE_PROCESS;
    return RS_SCOPE_NODE;
}

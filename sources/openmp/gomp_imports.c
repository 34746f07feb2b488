#include "sources/openmp/gomp_imports.h"

#include "core/imports.h"
#include "core/module.h"
#include "core/patch.h"
#include "core/slow.h"
#include "core/symbol.h"
#include "core/warn.h"
#include "sources/openmp/gomp.h"
#include "sources/openmp/ompt.h"
#include "sources/openmp/thread.h"

#include <dlfcn.h>
#include <string.h>

static const char *const names[RS_GOMP_FUNCTIONS] = {
#define RS_GOMP(name, measure) #name,
#include "sources/openmp/gomp.def"
#undef RS_GOMP
};

/* RS_GOMP_FUNCTIONS for any other name. */
static enum rs_gomp_function function_named(const char *name)
{
    enum rs_gomp_function function = *name == 'G' || *name == 'o' ? 0 : RS_GOMP_FUNCTIONS;
    while (function < RS_GOMP_FUNCTIONS && strcmp(name, names[function]) != 0)
        function++;
    return function;
}

static bool is_wanted(const char *name)
{
    return __atomic_load_n(&rs_omp_is_measuring, __ATOMIC_RELAXED) &&
           function_named(name) < RS_GOMP_FUNCTIONS;
}

/* False for a stub, and where another tool stands in front or would take us for the program. */
static bool describe(struct rs_gomp_runtime *runtime, void *library, const char *path)
{
    *runtime = (struct rs_gomp_runtime){
        .thread_number = (int (*)(void))dlsym(library, "omp_get_thread_num"),
        .threads = (int (*)(void))dlsym(library, "omp_get_num_threads"),
        .most_threads = (int (*)(void))dlsym(library, "omp_get_max_threads"),
        .level = (int (*)(void))dlsym(library, "omp_get_level"),
        .test_lock = (int (*)(void *))dlsym(library, "omp_test_lock"),
        .test_fortran_lock = (int (*)(void *))dlsym(library, "omp_test_lock_"),
        .has_ompt = dlsym(library, "__kmpc_fork_call"),
    };
    for (size_t function = 0; function < RS_GOMP_FUNCTIONS; function++)
        runtime->functions[function] = dlsym(library, names[function]);
    return runtime->thread_number && runtime->threads && runtime->most_threads &&
           runtime->test_lock && runtime->test_fortran_lock &&
           rs_module_path((const void *)runtime->level) == path &&
           runtime->functions[RS_GOMP_barrier] && (!runtime->has_ompt || rs_ompt_is_ours(path));
}

static const struct rs_gomp_runtime *keep(const struct rs_gomp_runtime *found)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    RS_SLOW_PATH(&lock);
    for (size_t number = 0; number < RS_GOMP_RUNTIMES; number++) {
        struct rs_gomp_runtime *runtime = &rs_gomp_runtimes[number];
        if (!runtime->level)
            *runtime = *found;
        if (runtime->level == found->level)
            return runtime;
    }
    rs_warn("openmp", "of more than %d copies of libgomp, the later ones are not measured",
            RS_GOMP_RUNTIMES);
    return NULL;
}

/* The runtime that holds a function. It stays loaded from now on, and so do we. */
static const struct rs_gomp_runtime *runtime_of(const void *function)
{
    const char *path = rs_module_path(function);
    void *library = path ? dlopen(*path ? path : NULL, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    struct rs_gomp_runtime found;
    const struct rs_gomp_runtime *runtime =
        library && describe(&found, library, path) ? keep(&found) : NULL;
    if (runtime)
        rs_keep_loaded((const void *)runtime_of);
    else if (library)
        dlclose(library);
    return runtime;
}

static void *definition_in(void *scope, const struct rs_import *import)
{
    void *definition = scope ? dlsym(scope, import->name) : NULL;
    /* The locks have an older form too, which may be the one that is meant. */
    bool is_meant = import->version
                        ? definition && dlvsym(scope, import->name, import->version) == definition
                        : *import->name == 'G';
    return is_meant ? definition : NULL;
}

/* What the loader has stored, or will at the first call. NULL if only the loader knows. */
static void *target_of(const struct rs_importer *importer, const struct rs_import *import)
{
    if (!import->is_unfilled)
        return *import->slot;
    void *program = dlopen(NULL, RTLD_LAZY);
    void *global = dlsym(program, import->name);
    void *local = importer->plugin ? dlsym(importer->plugin, import->name) : NULL;
    void *target = global && local && global != local
                       ? NULL
                       : definition_in(global ? program : importer->plugin, import);
    dlclose(program);
    return target;
}

static void divert(const struct rs_importer *importer, const struct rs_import *import)
{
    enum rs_gomp_function function = function_named(import->name);
    void *target = target_of(importer, import);
    if (!target || rs_module_path(target) == importer->module.dlpi_name)
        return;
    const struct rs_gomp_runtime *runtime = runtime_of(target);
    if (runtime && runtime->functions[function] == target &&
        (!runtime->has_ompt || function < RS_GOMP_parallel_end) &&
        !rs_patch(import->slot, rs_gomp_entry(runtime, function)))
        rs_warn("openmp", "OpenMP is not measured, since this system forbids changing imports");
}

void rs_gomp_follow(void)
{
    rs_imports_follow(is_wanted, divert);
}

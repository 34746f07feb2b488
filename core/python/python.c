#include "core/python/python.h"

#include "core/slow.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

static const struct rs_python_layout layouts[] = {
#include "core/python/layouts.def"
};

/* A version is as in "3.13.1 experimental free-threading build (main, ...". */
static const struct rs_python_layout *layout_of(const char *version)
{
    if (strncmp(version, "3.", 2) != 0 || sizeof(void *) != sizeof(uint64_t) ||
        __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        return NULL;
    char *end;
    unsigned long minor = strtoul(version + 2, &end, 10);
    end += strspn(end, ".0123456789");
    if (*end == 'a' || *end == 'b') /* layouts change until the first release candidate */
        return NULL;
    bool free_threaded = strstr(version, "free-threading");
    for (size_t index = 0; index < RS_COUNT_OF(layouts); index++)
        if (layouts[index].minor == minor && layouts[index].free_threaded == free_threaded)
            return &layouts[index];
    return NULL;
}

static bool look_up(struct rs_python *python)
{
    int (*is_initialized)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "Py_IsInitialized");
    const char *(*version)(void) = (const char *(*)(void))dlsym(RTLD_DEFAULT, "Py_GetVersion");
    const struct rs_python_layout *layout =
        is_initialized && version && is_initialized() ? layout_of(version()) : NULL;
    if (!layout)
        return false;
    *python = (struct rs_python){
        .layout = *layout,
        .code_type = (uintptr_t)dlsym(RTLD_DEFAULT, "PyCode_Type"),
        .loop = (uintptr_t)dlsym(RTLD_DEFAULT, "_PyEval_EvalFrameDefault"),
        .thread_state = (void *(*)(void))dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState"),
        .is_finalizing = (int (*)(void))dlsym(RTLD_DEFAULT, layout->minor < 13 ? "_Py_IsFinalizing"
                                                                               : "Py_IsFinalizing"),
    };
    const char *path = rs_module_path((const void *)python->loop);
    python->is_the_program =
        strncmp(program_invocation_short_name, "python", strlen("python")) == 0;
    if (python->is_the_program || (path && strstr(basename(path), "libpython")))
        python->module = rs_module_extent((const void *)python->loop);
    /* Builds that trace references, and other implementations, differ in this size. */
    return python->loop && python->thread_state && python->is_finalizing &&
           rs_python_word(NULL, python->code_type, layout->type_size) == layout->code.size;
}

const struct rs_python *rs_python_find(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct rs_python known;
    /* The loader is asked without our lock, for which a library's constructor may be waiting. */
    RS_SLOW_PATH(NULL);
    struct rs_python python;
    bool found = look_up(&python);
    dlerror();
    pthread_mutex_lock(&lock);
    if (found && !known.loop)
        known = python;
    found = known.loop;
    pthread_mutex_unlock(&lock);
    return found ? &known : NULL;
}

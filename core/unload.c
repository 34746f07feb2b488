/* Call sites and functions are known by their addresses, which the next library to be loaded may
 * take over. So we follow dlclose. */
#include "core/call.h"
#include "core/module.h"
#include "core/record.h"
#include "core/slow.h"

#include <dlfcn.h>
#include <unistd.h>

static void forget(uint32_t module, uintptr_t start, uintptr_t end)
{
    rs_sites_unload(module);
    RS_NOTIFY(unloaded, (start, end));
}

/* Weak, so that a program that links us statically may have its own. */
RS_EXPORT __attribute__((weak)) int dlclose(void *library)
{
    /* Not rs_next_symbol, which calls dlclose. */
    int (*next)(void *) = (int (*)(void *))dlsym(RTLD_NEXT, "dlclose");
    /* Within a slow path, or in a forked child, our locks may be held. */
    bool is_followed = !rs_slow_depth && rs_record && rs_record->pid == getpid();
    if (is_followed) {
        RS_SLOW_PATH(NULL);
        RS_NOTIFY(unloading, ());
    }
    int result = next ? next(library) : 0;
    if (is_followed) {
        RS_SLOW_PATH(NULL);
        rs_modules_sweep(forget);
    }
    return result;
}

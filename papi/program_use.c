#include "papi/program_use.h"

#include "papi/library.h"
#include "papi/session.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* Returns PAPI's function, once nothing of ours is in its way. */
static void *give_way_to(const char *name)
{
    struct rs_session_guard guard;
    if (rs_session_enter(&guard)) {
        rs_session_end(RS_PROGRAM_USES_PAPI);
        rs_session_leave(&guard);
    }
    /* A plugin's PAPI is not in the order that RTLD_NEXT searches. */
    void *function = dlsym(RTLD_NEXT, name);
    void *library = function ? NULL : rs_papi_loaded();
    if (library) {
        function = dlsym(library, name);
        dlclose(library);
    }
    return function;
}

static int create_eventset(int *set)
{
    int (*real)(int *) = (int (*)(int *))give_way_to("PAPI_create_eventset");
    return real ? real(set) : PAPI_ENOINIT;
}

/* Weak, so that librankscope.a and libpapi.a can be linked together. */
RS_EXPORT __attribute__((weak, alias("create_eventset"))) int PAPI_create_eventset(int *set);

RS_EXPORT __attribute__((weak)) void PAPI_shutdown(void)
{
    void (*real)(void) = (void (*)(void))give_way_to("PAPI_shutdown");
    if (real)
        real();
}

/* The names that a module takes from others are among its dynamic strings. */
static bool names_papi(const char *strings, size_t size)
{
    for (const char *name = strings; name < strings + size; name += strlen(name) + 1)
        if (strcmp(name, "PAPI_create_eventset") == 0 || strncmp(name, "PAPI_hl_", 8) == 0 ||
            strncmp(name, "papif_", 6) == 0 || strcmp(name, "PAPI_shutdown") == 0 ||
            strcmp(name, "PAPI_rate_stop") == 0 || strcmp(name, "PAPI_ipc") == 0 ||
            strcmp(name, "PAPI_epc") == 0 || strncmp(name, "PAPI_fl", 7) == 0)
            return true;
    return false;
}

static int check_module(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    const char *name = basename(module->dlpi_name);
    if (strstr(name, "libpapi.so") == name || strstr(name, "librankscope") == name)
        return 0;
    uintptr_t strings = 0, length = 0;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry = (const void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++) {
            strings = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : strings;
            length = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : length;
        }
    }
    /* The loader relocates this address in most modules, but not in the kernel's. */
    if (strings < module->dlpi_addr)
        strings += module->dlpi_addr;
    return names_papi((const char *)strings, length);
}

bool rs_program_may_use_papi_unseen(void)
{
    bool replaced_by_archive = PAPI_create_eventset != create_eventset && !rs_papi_loaded();
    void *first = dlsym(RTLD_DEFAULT, "PAPI_create_eventset");
    return replaced_by_archive ||
           (first && first != (void *)create_eventset && dl_iterate_phdr(check_module, NULL));
}

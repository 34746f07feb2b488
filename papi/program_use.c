#include "papi/program_use.h"

#include <link.h>
#include <stdint.h>
#include <string.h>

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

bool rs_program_refers_to_papi(void)
{
    return dl_iterate_phdr(check_module, NULL);
}

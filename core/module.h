/* Loaded modules, noted in the record as addresses in them turn up. Thread-safe; takes a lock. */
#ifndef RS_CORE_MODULE_H
#define RS_CORE_MODULE_H

#include "base/compiler.h"
#include "base/formats/record.h"

/* An address in a form that means the same in every process, and after this one has ended. */
struct rs_code rs_module_locate(const void *address);

/* The block's id for a file with the build id in `head`, or 0. It does not ask the loader. */
uint32_t rs_module_note(const struct rs_module_block *head, const char *path);

/* The reverse of rs_module_locate; NULL if the module is not loaded now. */
const void *rs_module_address(struct rs_code code) RS_SHARED(module_address);

/* The loader's own name for the module that holds an address: "" for the program, NULL for none.
 * It is the same pointer throughout a module, and lasts while that is loaded. */
const char *rs_module_path(const void *address);

/* The addresses of the module that holds this one; zeros for none. */
struct rs_extent {
    uintptr_t start, end;
} rs_module_extent(const void *address);

/* Calls `unloaded` once for each module that rs_module_locate has met and that is gone since, with
 * its block's id and the addresses that it had. */
void rs_modules_sweep(void (*unloaded)(uint32_t module, uintptr_t start, uintptr_t end));

#endif

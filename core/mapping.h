/* Which file the kernel has mapped at an address. */
#ifndef RS_CORE_MAPPING_H
#define RS_CORE_MAPPING_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* Gives its absolute path, without allocating. The loader's name for a module may be relative to a
 * directory that the program has left, and /proc/self/exe may be the loader itself. */
bool rs_mapping_path(uintptr_t address, char path[PATH_MAX]);

#endif

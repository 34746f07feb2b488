/* What the kernel has mapped, by /proc. These allocate nothing. */
#ifndef RS_CORE_MAPPING_H
#define RS_CORE_MAPPING_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct rs_mapping {
    uintptr_t start, end;
    uint64_t offset, inode; /* both 0 if it has no file */
    bool is_writable, is_executable;
    const char *path; /* NULL if it has no file */
};

/* Calls `visit` for each, by rising address, until that returns true. Returns whether it did. The
 * mapping's path is within `line`. */
bool rs_mappings_visit(bool (*visit)(const struct rs_mapping *mapping, void *context),
                       void *context, char line[PATH_MAX]);

/* Gives the absolute path of the file at an address. The loader's name for a module may be relative
 * to a directory that the program has left, and /proc/self/exe may be the loader itself. */
bool rs_mapping_path(uintptr_t address, char path[PATH_MAX]);

#endif

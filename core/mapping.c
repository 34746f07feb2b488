#include "core/mapping.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Leaves only the path in a line of /proc/PID/maps, if it is that of the address. */
static bool take_path(char *line, uintptr_t address)
{
    static const char deleted[] = " (deleted)";
    char *rest;
    const char *name = strchr(line, '/');
    if (!name || address < strtoull(line, &rest, 16) || address >= strtoull(rest + 1, NULL, 16))
        return false;
    size_t length = strlen(name);
    if (length > strlen(deleted) && strcmp(name + length - strlen(deleted), deleted) == 0)
        length -= strlen(deleted);
    memmove(line, name, length);
    line[length] = '\0';
    return true;
}

bool rs_mapping_path(uintptr_t address, char path[PATH_MAX])
{
    int maps = open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    if (maps < 0)
        return false;
    char piece[1024];
    size_t length = 0;
    bool found = false;
    for (ssize_t got; !found && (got = read(maps, piece, sizeof piece)) > 0;)
        for (ssize_t index = 0; index < got && !found; index++) {
            if (piece[index] == '\n') {
                path[length] = '\0';
                found = take_path(path, address);
                length = 0;
            } else if (length < PATH_MAX - 1) {
                path[length++] = piece[index];
            }
        }
    close(maps);
    return found;
}

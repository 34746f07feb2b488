#include "core/mapping.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct search {
    uintptr_t address;
    const char *path;
};

/* "start-end perms offset device inode path" */
static struct rs_mapping parse(char *line)
{
    static const char deleted[] = " (deleted)";
    struct rs_mapping mapping = {.start = strtoull(line, &line, 16)};
    mapping.end = strtoull(line + (*line == '-'), &line, 16);
    if (strnlen(line, sizeof " rwxp") < sizeof " rwxp")
        return mapping;
    mapping.is_writable = line[2] == 'w';
    mapping.is_executable = line[3] == 'x';
    mapping.offset = strtoull(line + strlen(" rwxp"), &line, 16);
    mapping.inode = strtoull(strchrnul(line + (*line == ' '), ' '), &line, 10);
    char *path = strchr(line, '/');
    size_t length = path ? strlen(path) : 0;
    if (length > strlen(deleted) && strcmp(path + length - strlen(deleted), deleted) == 0)
        path[length - strlen(deleted)] = '\0';
    mapping.path = path;
    return mapping;
}

bool rs_mappings_visit(bool (*visit)(const struct rs_mapping *mapping, void *context),
                       void *context, char line[PATH_MAX])
{
    int maps = open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    if (maps < 0)
        return false;
    char piece[1024];
    size_t length = 0;
    bool done = false;
    for (ssize_t got; !done && (got = read(maps, piece, sizeof piece)) > 0;)
        for (ssize_t index = 0; index < got && !done; index++) {
            if (piece[index] == '\n') {
                line[length] = '\0';
                const struct rs_mapping mapping = parse(line);
                done = visit(&mapping, context);
                length = 0;
            } else if (length < PATH_MAX - 1) {
                line[length++] = piece[index];
            }
        }
    close(maps);
    return done;
}

static bool reaches_address(const struct rs_mapping *mapping, void *context)
{
    struct search *search = context;
    search->path = search->address >= mapping->start ? mapping->path : NULL;
    return search->address < mapping->end;
}

bool rs_mapping_path(uintptr_t address, char path[PATH_MAX])
{
    struct search search = {.address = address};
    if (!rs_mappings_visit(reaches_address, &search, path) || !search.path)
        return false;
    memmove(path, search.path, strlen(search.path) + 1);
    return true;
}

#include "batch/builds.h"

#include "base/command/arguments.h"
#include "base/command/child.h"
#include "base/command/memory.h"
#include "batch/program.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A prefix among more neighbours than this is in no directory of builds, and every rank looks. */
enum { NEIGHBOUR_LIMIT = 200 };

/* What lib/rankscope/build.txt says. */
struct build {
    char *prefix;
    char version[64];
    char soname[NAME_MAX + 1];
    char library[PATH_MAX];
};

struct builds {
    struct build *items; /* our own first */
    size_t count, capacity;
};

static bool describe(struct build *build, const char *prefix)
{
    char *path = rs_format("%s/lib/rankscope/build.txt", prefix);
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return false;
    int fields = fscanf(file, "version %63s mpi_soname %255s mpi_library %4095[^\n]",
                        build->version, build->soname, build->library);
    fclose(file);
    build->prefix = fields == 3 ? realpath(prefix, NULL) : NULL;
    return build->prefix;
}

/* With a version, only a build of that version is added. */
static bool add(struct builds *builds, const char *prefix, const char *version)
{
    struct build build;
    if (!describe(&build, prefix))
        return false;
    bool wanted = !version || strcmp(build.version, version) == 0;
    for (size_t i = 0; wanted && i < builds->count; i++)
        wanted = strcmp(builds->items[i].prefix, build.prefix) != 0;
    if (wanted) {
        builds->items =
            rs_reserve(builds->items, &builds->capacity, builds->count + 1, sizeof build);
        builds->items[builds->count++] = build;
    } else {
        free(build.prefix);
    }
    return true;
}

/* Anyone can put a directory beside a prefix in /tmp, and its library would run as us. */
static bool is_trusted(const char *path)
{
    struct stat own, other;
    return stat(rs_own_prefix(), &own) == 0 && lstat(path, &other) == 0 &&
           (other.st_uid == own.st_uid || other.st_uid == geteuid() || other.st_uid == 0);
}

static size_t add_children(struct builds *builds, const char *directory, const char *version)
{
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, NULL, alphasort);
    size_t found = 0;
    for (int i = 0; i < count; i++) {
        char *prefix = rs_format("%s/%s", directory, entries[i]->d_name);
        if (count <= NEIGHBOUR_LIMIT && *entries[i]->d_name != '.' && is_trusted(prefix))
            found += add(builds, prefix, version);
        free(prefix);
        free(entries[i]);
    }
    free(entries);
    return found;
}

static void add_named(struct builds *builds, const char *list)
{
    struct rs_arguments prefixes = {0};
    rs_arguments_split(&prefixes, list, ":,;\n");
    for (size_t i = 0; i < prefixes.count; i++) {
        char *prefix = (char *)prefixes.items[i] + strspn(prefixes.items[i], " \t");
        for (size_t length = strlen(prefix); length && strchr(" \t\r", prefix[length - 1]);)
            prefix[--length] = '\0';
        if (*prefix && !add(builds, prefix, NULL) && !add_children(builds, prefix, NULL))
            fprintf(stderr, "rankscope: RANKSCOPE_BUILDS: no build is installed in %s\n", prefix);
    }
    rs_arguments_free(&prefixes);
}

static bool same_file(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* Open MPI 4 and 5 have one soname, so the very library counts for more. */
static int suitability(const struct build *build, const struct rs_mpi *mpi)
{
    if (same_file(build->library, mpi->path))
        return 3;
    if (strcmp(build->soname, mpi->soname) == 0)
        return 2;
    return mpi->family && mpi->family == rs_family_of_library(build->soname, build->library);
}

char *rs_build_for_command(const char *const command[])
{
    struct builds builds = {0};
    if (!add(&builds, rs_own_prefix(), NULL))
        return rs_format("%s", rs_own_prefix());
    if (getenv("RANKSCOPE_BUILDS"))
        add_named(&builds, getenv("RANKSCOPE_BUILDS"));
    char *parent = rs_format("%s/..", rs_own_prefix());
    char *version = rs_format("%s", builds.items[0].version);
    add_children(&builds, parent, version);
    free(version);
    free(parent);

    size_t best = 0;
    if (builds.count > 1) {
        struct rs_mpi mpi;
        rs_mpi_of_command(command, &mpi);
        for (size_t i = 1; i < builds.count; i++)
            if (suitability(&builds.items[i], &mpi) > suitability(&builds.items[best], &mpi))
                best = i;
    }
    char *prefix = rs_format("%s", builds.items[best].prefix);
    for (size_t i = 0; i < builds.count; i++)
        free(builds.items[i].prefix);
    free(builds.items);
    return prefix;
}

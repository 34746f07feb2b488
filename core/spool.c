#include "core/spool.h"

#include "core/record_format.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { SECONDS_A_DAY = 86400, BYTES_A_BLOCK = 512, MARKER_AGE = SECONDS_A_DAY, YOUNG_AGE = 600 };

char *rs_spool_path(const char *setting, uid_t user)
{
    char *path;
    if (setting && *setting)
        return strdup(setting);
    return asprintf(&path, "/dev/shm/rankscope-%u", (unsigned)user) < 0 ? NULL : path;
}

static void make_directories(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    mkdir(path, S_IRWXU);
}

static bool trusted(const struct stat *status)
{
    return status->st_uid == geteuid() || status->st_uid == 0;
}

/* Opens what `path` named when it was examined, even if the name is swapped meanwhile. */
static int open_unplanted(const char *path, const char **problem)
{
    struct stat link;
    int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW;
    if (lstat(path, &link) == 0 && S_ISLNK(link.st_mode)) {
        *problem = "it is another user's symbolic link";
        if (!trusted(&link))
            return -1;
        flags &= ~O_NOFOLLOW;
    }
    int directory = open(path, flags);
    *problem = strerror(errno);
    return directory;
}

int rs_spool_open(const char *path, bool create, const char **problem)
{
    /* A final slash would make the kernel follow a link. */
    char bare[PATH_MAX];
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    *problem = strerror(length ? ENAMETOOLONG : ENOENT);
    if (length == 0 || length >= sizeof bare)
        return -1;
    memcpy(bare, path, length);
    bare[length] = '\0';

    if (create && mkdir(bare, S_IRWXU) != 0 && errno == ENOENT)
        make_directories(bare);
    int refusal = create ? errno : 0;
    int directory = open_unplanted(bare, problem);
    if (directory < 0) {
        if (errno == ENOENT && refusal)
            *problem = strerror(refusal);
        return -1;
    }

    struct stat status;
    if (fstat(directory, &status) != 0 || !trusted(&status))
        *problem = "it belongs to another user";
    else if (status.st_mode & (S_IWGRP | S_IWOTH) && !(status.st_mode & S_ISVTX))
        *problem = "other users can replace files in it";
    else
        return directory;
    close(directory);
    errno = EACCES;
    return -1;
}

struct stale_record {
    char name[NAME_MAX + 1];
    time_t changed;
    off_t bytes;
};

static bool ends_with(const char *name, const char *suffix)
{
    size_t length = strlen(name);
    return length > strlen(suffix) && strcmp(name + length - strlen(suffix), suffix) == 0;
}

static bool has_ended(int directory, const char *name)
{
    int file = openat(directory, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return false;
    bool ended = flock(file, LOCK_SH | LOCK_NB) == 0;
    close(file);
    return ended;
}

static int newest_first(const void *first, const void *second)
{
    const struct stale_record *one = first;
    const struct stale_record *other = second;
    return (one->changed < other->changed) - (one->changed > other->changed);
}

/* Lists our records that no process writes any more, and removes old markers on the way. */
static size_t list_stale(DIR *listing, time_t now, struct stale_record **records)
{
    size_t count = 0;
    int directory = dirfd(listing);
    for (struct dirent *entry; (entry = readdir(listing));) {
        struct stat status;
        if (fstatat(directory, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(status.st_mode) || status.st_uid != geteuid())
            continue;
        time_t age = now - status.st_mtime;
        if (ends_with(entry->d_name, ".once") && !status.st_size && age > MARKER_AGE)
            unlinkat(directory, entry->d_name, 0);
        /* A young file may be one that its process has yet to lock. */
        if (!ends_with(entry->d_name, RS_RECORD_SUFFIX) || age < YOUNG_AGE ||
            !has_ended(directory, entry->d_name))
            continue;
        struct stale_record *grown = reallocarray(*records, count + 1, sizeof *grown);
        if (!grown)
            break;
        *records = grown;
        snprintf(grown[count].name, sizeof grown->name, "%s", entry->d_name);
        grown[count].changed = status.st_mtime;
        grown[count++].bytes = status.st_blocks * BYTES_A_BLOCK;
    }
    return count;
}

void rs_spool_prune(int directory)
{
    int own = openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (own < 0)
        return;
    /* One of a node's ranks is enough. */
    DIR *listing = flock(own, LOCK_EX | LOCK_NB) == 0 ? fdopendir(own) : NULL;
    if (!listing) {
        close(own);
        return;
    }
    time_t now = time(NULL);
    struct stale_record *records = NULL;
    size_t count = list_stale(listing, now, &records);
    if (count)
        qsort(records, count, sizeof *records, newest_first);
    off_t bytes = 0;
    for (size_t index = 0; index < count; index++) {
        bytes += records[index].bytes;
        if (bytes > RS_SPOOL_STALE_BYTES ||
            now - records[index].changed > (time_t)RS_SPOOL_STALE_DAYS * SECONDS_A_DAY)
            unlinkat(directory, records[index].name, 0);
    }
    free(records);
    closedir(listing);
}

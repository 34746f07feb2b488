#include "base/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

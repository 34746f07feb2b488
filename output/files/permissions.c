#include "output/files/permissions.h"

#include "base/command/memory.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

enum { LINK_LIMIT = 40 };

static mode_t mode_of(const char *directory)
{
    struct stat status;
    return stat(directory, &status) == 0 ? status.st_mode : 0;
}

mode_t rs_new_mode(const char *directory, mode_t mode)
{
    mode_t mask = umask(0), shared = mode_of(directory);
    umask(mask);
    if (shared & S_IWOTH)
        mask |= shared & S_ISGID ? S_IRWXO : S_IRWXO | S_IRWXG;
    return mode & ~mask;
}

void rs_make_directory(const char *path)
{
    char *copy = rs_format("%s", path);
    mkdir(path, rs_new_mode(dirname(copy), ACCESSPERMS));
    free(copy);
}

bool rs_make_divisions(char *path, size_t from)
{
    char *start = memrchr(path, '/', from), *last = strrchr(path, '/');
    if (!start || start == last)
        return false;
    char *parent = rs_format("%.*s/", (int)(start - path), path);
    rs_make_directory(parent);
    mode_t shared = mode_of(parent), mask = umask(0);
    free(parent);
    /* The group may write, so that staff can delete old profiles. */
    mode_t mode = shared & S_ISGID ? S_IRWXU | S_IRWXG : S_IRWXU;
    bool is_planted = false;
    for (char *end = start; !is_planted && (end = strchr(end + 1, '/')); *end = '/') {
        struct stat status;
        *end = '\0';
        mkdir(path, shared & S_IWOTH ? mode : ACCESSPERMS & ~mask);
        is_planted = lstat(path, &status) == 0 && rs_may_be_planted(path, &status);
    }
    umask(mask);
    if (is_planted)
        memmove(start, last, strlen(last) + 1);
    return shared & S_IWOTH && shared & S_ISGID;
}

void rs_copy_permissions(int descriptor, const char *path, const struct stat *status,
                         const char *directory)
{
    static char list[XATTR_SIZE_MAX];
    mode_t mode = status->st_mode & ACCESSPERMS;
    ssize_t length = lgetxattr(path, ACCESS_LIST, list, sizeof list);
    if (length <= 0)
        fremovexattr(descriptor, ACCESS_LIST);
    if (fchown(descriptor, (uid_t)-1, status->st_gid) != 0 ||
        (length > 0 && fsetxattr(descriptor, ACCESS_LIST, list, (size_t)length, 0) != 0))
        mode &= ~(mode_t)S_IRWXG;
    if (mode_of(directory) & S_IWOTH)
        mode &= ~(mode_t)S_IRWXO;
    fchmod(descriptor, mode);
}

bool rs_may_be_planted(const char *path, const struct stat *status)
{
    char *copy = rs_format("%s", path);
    bool is_shared = mode_of(dirname(copy)) & S_IWOTH;
    free(copy);
    return is_shared && status->st_uid != geteuid() && status->st_uid != 0;
}

char *rs_link_target(const char *path)
{
    char *target = rs_format("%s", path);
    for (int links = 0; links < LINK_LIMIT; links++) {
        struct stat status;
        char text[PATH_MAX] = "";
        if (lstat(target, &status) != 0 || rs_may_be_planted(target, &status) ||
            readlink(target, text, sizeof text - 1) <= 0)
            break;
        char *next =
            *text == '/' ? rs_format("%s", text) : rs_format("%s/%s", dirname(target), text);
        free(target);
        target = next;
    }
    return target;
}

FILE *rs_standard_stream_of(const struct stat *file)
{
    FILE *const streams[] = {stdout, stderr};
    for (size_t i = 0; i < sizeof streams / sizeof(FILE *); i++) {
        struct stat status;
        if (fstat(fileno(streams[i]), &status) == 0 && status.st_dev == file->st_dev &&
            status.st_ino == file->st_ino)
            return streams[i];
    }
    return NULL;
}

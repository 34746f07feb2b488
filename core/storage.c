#include "core/storage.h"

#include "core/clock.h"
#include "core/map.h"
#include "core/record_format.h"
#include "core/settings.h"
#include "core/spool.h"
#include "core/warn.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { GROWTH = 256 << 10 }; /* a multiple of every page size */

static char *memory;
static size_t mapped, reserved;
static char *directory_path;
static char *file_path;
static struct stat file_identity;
static atomic_bool has_file;

static void warn_of_no_survival(const char *spool, const char *problem)
{
    rs_warn("spool",
            "cannot keep the record in %s: %s. %s. Set RANKSCOPE_SPOOL to a node-local directory "
            "with room",
            spool, problem,
            rs_setting_number(RS_SETTING_TIMEOUT) == 0
                ? "As RANKSCOPE_TIMEOUT is 0, an MPI run's profile will lack this node"
                : "The profile is still written at the end, but a killed job will leave none");
}

static char *map_private(char *address, size_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0);
    char *result = mmap(address, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    return result == MAP_FAILED ? NULL : result;
}

/* Returns an error number. Pages without storage would raise SIGBUS, and a file past its limit
 * SIGXFSZ. */
static int allocate(int file, size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
        return EFBIG;
    int error;
    do
        error = posix_fallocate(file, (off_t)reserved, (off_t)(size - reserved));
    while (error == EINTR);
    if (!error)
        reserved = size;
    return error;
}

/* Returns an error number. The mapping keeps the lock, so we hold no descriptor that the program
 * could close or trip over. */
static int map_new_file(int directory, const char *name)
{
    int file = openat(directory, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return errno;
    flock(file, LOCK_EX | LOCK_NB);
    int error = fstat(file, &file_identity) == 0 ? allocate(file, GROWTH) : errno;
    if (!error) {
        char *result = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (result == MAP_FAILED)
            error = errno;
        else
            memory = result;
    }
    close(file);
    if (error)
        unlinkat(directory, name, 0);
    return error;
}

/* Returns the reason if it cannot. */
static const char *open_in_spool(const char *spool, const char *host)
{
    const char *problem;
    int directory = rs_spool_open(spool, true, &problem);
    if (directory < 0)
        return problem;
    rs_spool_prune(directory);

    char name[NAME_MAX];
    snprintf(name, sizeof name, "%s-%d-%08x" RS_RECORD_SUFFIX, host, (int)getpid(),
             (unsigned)rs_mix(rs_nanoseconds()));
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '_';
    directory_path = realpath(spool, NULL);
    bool named = directory_path && asprintf(&file_path, "%s/%s", directory_path, name) > 0;
    int error = named ? map_new_file(directory, name) : ENOMEM;
    close(directory);
    has_file = !error;
    return error ? strerror(error) : NULL;
}

void *rs_storage_open(size_t size, const char *host)
{
    mapped = (size + GROWTH - 1) / GROWTH * GROWTH;
    char *spool = rs_spool_path(rs_setting_text(RS_SETTING_SPOOL), geteuid());
    if (!spool)
        return NULL;
    const char *problem = open_in_spool(spool, host);
    if (problem) {
        memory = map_private(NULL, mapped);
        reserved = mapped;
        if (memory)
            warn_of_no_survival(spool, problem);
    }
    free(spool);
    return memory;
}

static int grow_file(size_t size)
{
    int file = open(file_path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (file < 0)
        return errno;
    struct stat status;
    bool ours = fstat(file, &status) == 0 && status.st_ino == file_identity.st_ino &&
                status.st_dev == file_identity.st_dev;
    int error = ours ? allocate(file, size) : ENOENT;
    close(file);
    return error;
}

bool rs_storage_reserve(size_t size)
{
    if (size <= reserved)
        return true;
    int error = has_file ? grow_file((size + GROWTH - 1) / GROWTH * GROWTH) : 0;
    if (size <= reserved)
        return true;
    if (!map_private(memory + reserved, mapped - reserved))
        return false;
    reserved = mapped;
    rs_storage_delete(); /* a part of a record would mislead */
    if (error)
        warn_of_no_survival(directory_path, strerror(error));
    return true;
}

const char *rs_storage_path(void)
{
    return has_file ? file_path : NULL;
}

const char *rs_storage_directory(void)
{
    return directory_path;
}

void rs_storage_delete(void)
{
    if (atomic_exchange(&has_file, false))
        unlink(file_path);
}

void rs_storage_abandon(void)
{
    has_file = false;
    reserved = mapped;
    map_private(memory, mapped);
}

#include "core/storage.h"

#include "base/formats/record.h"
#include "base/settings.h"
#include "base/spool.h"
#include "core/clock.h"
#include "core/map.h"
#include "core/slow.h"
#include "core/start.h"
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
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

enum { GROWTH = 256 << 10 }; /* a multiple of every page size */
enum { RENEWAL_SECONDS = 10, RETRY_SECONDS = 10 };

static _Atomic enum {
    UNWANTED, /* there is no file, and will be none */
    MISSING,  /* there is none yet, or none any more */
    COPIED,   /* the file is a copy of the memory */
    MAPPED,   /* the file is the memory */
} state;

/* Taken inside the record's lock, so nothing warns while it is held. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static char *memory;
static size_t mapped, reserved;
static char *directory_path, *file_path;
static atomic_bool has_directory;
static struct stat file_identity;
static void *lock_holder; /* a mapping keeps the file's lock, so we hold no descriptor */
static time_t next_try;

static void warn_of_no_survival(const char *problem)
{
    rs_warn("spool",
            "cannot keep the record in %s: %s. %s. Set RANKSCOPE_SPOOL to a node-local directory "
            "with room",
            directory_path, problem,
            rs_setting_number(RS_SETTING_TIMEOUT) == 0
                ? "As RANKSCOPE_TIMEOUT is 0, an MPI run's profile may lack this node"
                : "The profile is still written at the end, but a killed job may leave none");
}

static size_t in_steps(size_t size)
{
    return (size + GROWTH - 1) / GROWTH * GROWTH;
}

static char *map_private(char *address, size_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0);
    char *result = mmap(address, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    return result == MAP_FAILED ? NULL : result;
}

/* A file past its limit would raise SIGXFSZ. */
static bool exceeds_limit(size_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur;
}

/* Returns an error number, as do those below. Pages without storage would raise SIGBUS. */
static int allocate(int file, size_t from, size_t size)
{
    int error = exceeds_limit(size) ? EFBIG : EINTR;
    while (error == EINTR)
        error = posix_fallocate(file, (off_t)from, (off_t)(size - from));
    return error;
}

/* When the kernel writes to a page that cannot have storage, it fails without a signal. */
static int allocate_without_descriptor(size_t size)
{
    if (exceeds_limit(size))
        return EFBIG;
    if (truncate(file_path, (off_t)size) != 0)
        return errno;
    for (char *page = memory + reserved; page < memory + size; page += getpagesize()) {
        if (syscall(SYS_uname, page) != 0)
            return ENOSPC;
        memset(page, 0, sizeof(struct utsname));
    }
    return 0;
}

static bool is_ours(const struct stat *status)
{
    return status->st_ino == file_identity.st_ino && status->st_dev == file_identity.st_dev;
}

static int reopen_file(void)
{
    struct stat status;
    int file = open(file_path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (file < 0 || (fstat(file, &status) == 0 && is_ours(&status)))
        return file;
    close(file);
    errno = ENOENT;
    return -1;
}

static void release_file(void)
{
    if (lock_holder)
        munmap(lock_holder, 1);
    lock_holder = NULL;
}

/* A part of a record would mislead, so a file that cannot hold it all goes. */
static void drop_file(void)
{
    if (state != MISSING)
        unlink(file_path);
    state = MISSING;
    release_file();
}

/* Returns a descriptor of a new, empty and locked file, or -1 with the reason. */
static int create_file(const char **problem)
{
    int directory = rs_spool_open(directory_path, true, problem);
    if (directory < 0)
        return -1;
    has_directory = true;
    int file = openat(directory, basename(file_path), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                      S_IRUSR | S_IWUSR);
    *problem = strerror(errno);
    close(directory);
    if (file < 0)
        return -1;
    flock(file, LOCK_EX | LOCK_NB);
    fstat(file, &file_identity);
    void *holder = mmap(NULL, 1, PROT_NONE, MAP_SHARED, file, 0);
    lock_holder = holder == MAP_FAILED ? NULL : holder;
    state = COPIED;
    return file;
}

static int map_file(int file, size_t size)
{
    int error = allocate(file, 0, size);
    if (error)
        return error;
    char *result = mmap(memory, mapped, PROT_READ | PROT_WRITE,
                        MAP_SHARED | (memory ? MAP_FIXED : 0), file, 0);
    if (result == MAP_FAILED)
        return errno;
    memory = result;
    reserved = size;
    /* Beyond the file's end, valgrind's search for leaks would take a signal for every word. */
    mprotect(memory + size, mapped - size, PROT_NONE);
    state = MAPPED;
    return 0;
}

char *rs_storage_spool_path(void)
{
    char *spool = rs_spool_path(rs_setting_text(RS_SETTING_SPOOL), geteuid()), *absolute;
    const char *base = rs_process_start()->directory;
    if (!spool || *spool == '/' || !base)
        return spool;
    int length = asprintf(&absolute, "%s/%s", base, spool);
    free(spool);
    return length > 0 ? absolute : NULL;
}

static bool choose_paths(const char *host)
{
    char name[NAME_MAX];
    snprintf(name, sizeof name, "%s-%d-%08x" RS_RECORD_SUFFIX, host, (int)getpid(),
             (unsigned)rs_mix(rs_nanoseconds()));
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '_';
    directory_path = rs_storage_spool_path();
    return directory_path && asprintf(&file_path, "%s/%s", directory_path, name) > 0;
}

void *rs_storage_open(size_t size, const char *host)
{
    mapped = in_steps(size);
    if (!choose_paths(host))
        return NULL;
    state = MISSING;
    const char *problem;
    int file = create_file(&problem);
    if (file >= 0) {
        problem = strerror(map_file(file, GROWTH));
        close(file);
    }
    if (state == MAPPED)
        return memory;
    drop_file();
    memory = map_private(NULL, mapped);
    reserved = mapped;
    if (memory)
        warn_of_no_survival(problem);
    else
        state = UNWANTED;
    return memory;
}

static int grow_file(size_t size)
{
    if (mprotect(memory + reserved, size - reserved, PROT_READ | PROT_WRITE) != 0)
        return errno;
    int file = reopen_file();
    if (file < 0)
        return errno == EMFILE || errno == ENFILE ? allocate_without_descriptor(size) : errno;
    int error = allocate(file, reserved, size);
    close(file);
    return error;
}

static bool grow(size_t size, int *error)
{
    RS_SLOW_PATH(&lock);
    if (state == MAPPED) {
        *error = grow_file(size);
        if (!*error) {
            reserved = size;
            return true;
        }
        drop_file();
    }
    if (!map_private(memory + reserved, mapped - reserved))
        return false;
    reserved = mapped;
    return true;
}

bool rs_storage_reserve(size_t size)
{
    int error = 0;
    if (size > reserved && !grow(in_steps(size), &error))
        return false;
    if (error && error != ENOENT) /* a deleted file is written again */
        warn_of_no_survival(strerror(error));
    return true;
}

static bool write_at(int file, const char *data, size_t size, size_t offset)
{
    for (ssize_t written; size; size -= (size_t)written, offset += (size_t)written) {
        written = pwrite(file, data, size, (off_t)offset);
        if (written <= 0)
            return false;
        data += written;
    }
    return true;
}

/* The header goes last, so that a reader meets only blocks that are there. Returns the bytes that
 * were copied, or 0. */
static size_t copy_to(int file, bool will_lag)
{
    const struct rs_record_header *live = (const struct rs_record_header *)memory;
    size_t used = __atomic_load_n(&live->used, __ATOMIC_ACQUIRE);
    struct rs_record_header header = *live;
    header.used = used;
    if (will_lag && header.state != RS_STATE_FINISHED)
        header.flags |= RS_RECORD_DROPPED;
    bool copied = !exceeds_limit(used) &&
                  write_at(file, memory + sizeof header, used - sizeof header, sizeof header) &&
                  write_at(file, (const char *)&header, sizeof header, 0);
    return copied ? used : 0;
}

static void check_file(time_t now)
{
    struct stat status;
    bool exists = lstat(file_path, &status) == 0;
    if (exists ? !is_ours(&status) : errno == ENOENT) {
        state = MISSING;
        release_file();
    } else if (exists && now - status.st_mtime >= RENEWAL_SECONDS) {
        utimensat(AT_FDCWD, file_path, NULL, AT_SYMLINK_NOFOLLOW);
    }
}

void rs_storage_keep(void)
{
    if (state == UNWANTED)
        return;
    RS_SLOW_PATH(&lock);
    time_t now = time(NULL);
    if (state == COPIED || state == MAPPED)
        check_file(now);
    const char *problem;
    int file = state == COPIED                       ? reopen_file()
               : state == MISSING && now >= next_try ? create_file(&problem)
                                                     : -1;
    if (file < 0)
        return;
    if (!copy_to(file, true)) {
        drop_file();
        next_try = now + RETRY_SECONDS;
    }
    close(file);
}

bool rs_storage_is_behind(void)
{
    return state == COPIED;
}

void rs_storage_catch_up(void)
{
    RS_SLOW_PATH(&lock);
    int file = state == COPIED ? reopen_file() : -1;
    if (file < 0)
        return;
    size_t used = copy_to(file, false);
    if (used && map_file(file, in_steps(used)) != 0)
        copy_to(file, true);
    close(file);
}

const char *rs_storage_path(void)
{
    return state == COPIED || state == MAPPED ? file_path : NULL;
}

const char *rs_storage_directory(void)
{
    return has_directory ? directory_path : NULL;
}

void rs_storage_delete(void)
{
    if (state == UNWANTED)
        return;
    RS_SLOW_PATH(&lock);
    if (rs_storage_path())
        unlink(file_path);
    state = UNWANTED;
}

void rs_storage_abandon(void)
{
    state = UNWANTED;
    reserved = mapped;
    release_file();
    map_private(memory, mapped);
}

void rs_storage_adopt(const char *host)
{
    RS_SLOW_PATH(&lock);
    free(directory_path);
    free(file_path);
    has_directory = false;
    if (!choose_paths(host))
        return;
    state = MISSING;
    rs_storage_keep();
    rs_storage_catch_up();
}

#include "sources/io/files.h"

#include "core/arena.h"
#include "core/descriptors.h"
#include "core/map.h"
#include "core/record.h"
#include "core/slow.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Once this many files have names, a new one is summed under its directory. Paths that are only
 * asked about give way first. When sums are too many as well, the directories' parents take over,
 * and each level up allows some more. */
enum { MOST_PATHS = 1024, MOST_FILES = 4096, SUMS_A_LEVEL = 256 };

struct rs_descriptor *rs_descriptors;
unsigned rs_highest_descriptor = STDERR_FILENO;
struct rs_file_block rs_no_file, *rs_failed_file, *rs_other_file;
bool rs_mpi_has_files;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t owner;
static unsigned share;
static struct rs_map by_name = RS_EMPTY_MAP;
static struct rs_file_block *files[RS_IO_FILES], *printed;
static size_t file_count, sum_count;
static char outputs[STDERR_FILENO + 1][PATH_MAX];
static char name[PATH_MAX + 2]; /* not on the stack, which may be a signal handler's small one */

static char *put_number(char *end, unsigned number)
{
    if (number >= 10)
        end = put_number(end, number / 10);
    *end++ = (char)('0' + number % 10);
    *end = '\0';
    return end;
}

/* tid 0 is the calling thread. */
static size_t read_link(int tid, int descriptor, char *target, size_t size)
{
    char link[64];
    char *end = stpcpy(link, tid ? "/proc/self/task/" : "/proc/thread-self");
    put_number(stpcpy(tid ? put_number(end, (unsigned)tid) : end, "/fd/"), (unsigned)descriptor);
    ssize_t length = readlink(link, target, size);
    if (length < 0 || (size_t)length == size)
        length = 0;
    target[length] = '\0';
    return (size_t)length;
}

bool rs_absolute_path(int tid, int directory, const char *path, char *absolute, size_t size)
{
    *absolute = '\0';
    if (*path != '/' && (directory == AT_FDCWD ? syscall(SYS_getcwd, absolute, size) <= 0
                                               : !read_link(tid, directory, absolute, size)))
        return false;
    if (*absolute && *absolute != '/')
        return false;
    char *end = absolute + (strcmp(absolute, "/") == 0 ? 0 : strlen(absolute));
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (length == 2 && path[0] == '.' && path[1] == '.') {
            while (end > absolute && *--end != '/')
                continue;
        } else if (length > 1 || (length == 1 && *path != '.')) {
            if (length + 2 > size - (size_t)(end - absolute))
                return false;
            *end++ = '/';
            end = mempcpy(end, path, length);
        }
    }
    strcpy(end, end == absolute ? "/" : ""); /* NOLINT(clang-analyzer-security.*): it fits */
    return true;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_file(const char *path)
{
    return *path == '/' && !starts_with(path, "/proc/") && !starts_with(path, "/sys/") &&
           !starts_with(path, "/memfd:") &&
           (!starts_with(path, "/dev/") || starts_with(path, "/dev/shm/"));
}

static struct rs_file_block *add(const char *path, unsigned flags, enum rs_room room)
{
    const struct rs_file_block head = {.block.kind = RS_BLOCK_FILE, .flags = flags};
    return rs_record_append_text(&head, offsetof(struct rs_file_block, path), path, NULL, room);
}

/* The file called `name`. It is added if there are fewer of its kind than `limit`. */
static struct rs_file_block *named(size_t limit, unsigned flags)
{
    size_t length = strlen(name);
    uint64_t first = rs_hash_text(0, name, length), second = rs_hash_text(1, name, length);
    struct rs_file_block *file = rs_map_get(&by_name, first, second);
    if (file || (flags ? sum_count : file_count - sum_count) >= limit || file_count == RS_IO_FILES)
        return file;
    file = add(name, flags, share);
    if (file) {
        rs_map_put(&by_name, first, second, file);
        sum_count += flags != 0;
        files[file_count] = file;
        __atomic_store_n(&file_count, file_count + 1, __ATOMIC_RELEASE);
    }
    return file;
}

static struct rs_file_block *named_or_summed(size_t limit, unsigned flags)
{
    struct rs_file_block *file = named(limit, 0);
    size_t sums = 0;
    for (char *slash; !file && (slash = strrchr(name, '/')); *slash = '\0') {
        memcpy(slash, "/*", sizeof "/*");
        sums += limit ? SUMS_A_LEVEL : 0;
        file = named(sums, RS_FILE_DIRECTORY_SUM);
    }
    file = file ? file : rs_other_file;
    __atomic_fetch_or(&file->flags, flags, __ATOMIC_RELAXED);
    return file;
}

/* /dev/null is the job's output only under that output's own number. */
static bool is_output(int descriptor)
{
    for (int output = STDOUT_FILENO; output <= STDERR_FILENO; output++)
        if (strcmp(name, outputs[output]) == 0 &&
            (descriptor == output || strcmp(name, "/dev/null") != 0))
            return true;
    return false;
}

static struct rs_file_block *identify(int descriptor, size_t length, enum rs_file_layer layer)
{
    static const char deleted[] = " (deleted)";
    if (is_output(descriptor))
        return printed;
    if (!is_file(name))
        return &rs_no_file;
    if (length > strlen(deleted) && strcmp(name + length - strlen(deleted), deleted) == 0)
        name[length - strlen(deleted)] = '\0';
    if (layer == RS_LAYER_SYSTEM)
        return named_or_summed(MOST_FILES, RS_FILE_OPENED);
    struct rs_file_block *file = named_or_summed(0, 0);
    return RS_GET(file->flags) & RS_FILE_OF_MPI ? file : &rs_no_file;
}

struct rs_file_block *rs_file_of_descriptor(int descriptor, enum rs_file_layer layer)
{
    RS_SLOW_PATH(&lock);
    size_t length = read_link(0, descriptor, name, PATH_MAX);
    if (!length || descriptor >= RS_IO_DESCRIPTORS)
        return &rs_no_file;
    struct rs_file_block *file = identify(descriptor, length, layer);
    struct rs_descriptor *entry = &rs_descriptors[descriptor];
    if ((unsigned)descriptor > rs_highest_descriptor)
        RS_SET(rs_highest_descriptor, descriptor);
    RS_SET(entry->position, 0);
    RS_SET(entry->end_ahead, 0);
    RS_SET(entry->layer, file == printed ? RS_LAYER_SYSTEM : layer);
    __atomic_store_n(&entry->file, file, __ATOMIC_RELEASE);
    return file;
}

struct rs_file_block *rs_file_of_path(int directory, const char *path, unsigned flags)
{
    RS_SLOW_PATH(&lock);
    if (!rs_absolute_path(0, directory, path, name, PATH_MAX) || !is_file(name))
        return &rs_no_file;
    if (flags & RS_FILE_OF_MPI)
        RS_SET(rs_mpi_has_files, true);
    return named_or_summed(flags & RS_FILE_OPENED ? MOST_FILES : MOST_PATHS, flags);
}

void rs_descriptors_forget(unsigned first, unsigned last)
{
    for (unsigned end = RS_GET(rs_highest_descriptor); first <= last && first <= end; first++) {
        __atomic_store_n(&rs_descriptors[first].file, NULL, __ATOMIC_SEQ_CST);
        __atomic_store_n(&rs_descriptors[first].row, NULL, __ATOMIC_SEQ_CST);
    }
}

struct rs_file_block *const *rs_files(size_t *count)
{
    *count = __atomic_load_n(&file_count, __ATOMIC_ACQUIRE);
    return files;
}

bool rs_files_are_ours(void)
{
    return getpid() == owner;
}

bool rs_files_start(unsigned room)
{
    RS_SLOW_PATH(&lock);
    owner = getpid();
    share = room;
    if (!rs_descriptors) {
        printed = add(RS_FILE_PRINTED, 0, RS_ROOM_RESERVE);
        rs_failed_file = add(RS_FILE_FAILED, 0, RS_ROOM_RESERVE);
        rs_other_file = add(RS_FILE_OTHER, 0, RS_ROOM_RESERVE);
    }
    rs_arena_release(rs_descriptors, RS_IO_DESCRIPTORS * sizeof *rs_descriptors);
    rs_descriptors = rs_arena_allocate(RS_IO_DESCRIPTORS * sizeof *rs_descriptors);
    for (int output = STDOUT_FILENO; output <= STDERR_FILENO; output++)
        read_link(0, rs_is_jobs_output(output) ? output : -1, outputs[output], PATH_MAX);
    return rs_descriptors && printed && rs_failed_file && rs_other_file &&
           access("/proc/thread-self/fd", X_OK) == 0;
}

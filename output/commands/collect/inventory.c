#include "output/commands/collect/inventory.h"

#include "base/command/memory.h"
#include "base/command/print.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

enum { LUSTRE_MAGIC = 0x0bd00bd0, GPFS_MAGIC = 0x47504653 };
enum { SILENCE_SECONDS = 60 }; /* after which a process whose lock we cannot see has ended */
enum { OPEN_FLAGS = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK };

static double seconds_lived(const struct rs_record_header *header)
{
    uint64_t last = header->end_tick ? header->end_tick : header->alive_tick;
    if (last <= header->start_tick)
        return 0;
    return (double)(last - header->start_tick) / header->ticks_per_second;
}

static rs_text header_text(const char *field, size_t size)
{
    return rs_intern_format("%.*s", (int)size, field);
}

static bool is_of_job(const struct rs_view *view, const char *job)
{
    const char *own = rs_view_fact(view, "slurm_job");
    const char *array = rs_view_fact(view, "slurm_array_job");
    const char *task = rs_view_fact(view, "slurm_array_task");
    if (own && strcmp(own, job) == 0)
        return true;
    return array && task && rs_intern_format("%s_%s", array, task) == rs_intern(job);
}

const char *rs_inventory_add(struct rs_inventory *inventory, const struct rs_found *place,
                             const void *data)
{
    static struct rs_view view; /* its problem outlives the call */
    if (!rs_view_open(&view, data, place->length))
        return view.problem;
    if (!inventory->job || is_of_job(&view, inventory->job)) {
        inventory->items = rs_reserve(inventory->items, &inventory->capacity, inventory->count + 1,
                                      sizeof *inventory->items);
        struct rs_found *found = &inventory->items[inventory->count++];
        const struct rs_record_header *header = view.header;
        *found = *place;
        found->rank = header->rank;
        found->world_size = header->world_size;
        found->pid = header->pid;
        found->state = header->state;
        found->start_ns = header->start_unix_ns;
        found->seconds = seconds_lived(header);
        found->run = header_text(header->run, sizeof header->run);
        found->host = header_text(header->host, sizeof header->host);
        found->program = rs_intern(rs_view_fact(&view, "program"));
        found->step = rs_intern(rs_view_fact(&view, "slurm_step"));
    }
    rs_view_close(&view);
    return NULL;
}

/* Reads up to *length bytes, and sets it to how many there were. */
static void *read_part(int file, off_t offset, size_t *length)
{
    char *data = rs_allocate(*length + 1, 1);
    size_t done = 0;
    for (ssize_t got; (got = pread(file, data + done, *length - done, offset + (off_t)done)) > 0;)
        done += (size_t)got;
    *length = done;
    return data;
}

/* A live record grows as it is read. Its header, read first, names only blocks that were whole. */
static void *read_record(int file, size_t *length)
{
    struct rs_record_header header = {0};
    struct stat status;
    *length = 0;
    if (pread(file, &header, sizeof header, 0) < 0 || fstat(file, &status) != 0)
        return rs_allocate(1, 1);
    bool plausible = memcmp(header.magic, RS_RECORD_MAGIC, sizeof header.magic) == 0 &&
                     header.used >= sizeof header && header.used <= (uint64_t)status.st_size;
    *length = plausible ? header.used : sizeof header;
    void *data = read_part(file, 0, length);
    if (*length >= sizeof header)
        memcpy(data, &header, sizeof header);
    return data;
}

static bool is_locked(int file)
{
    bool locked = flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    flock(file, LOCK_UN);
    return locked;
}

/* Lustre and GPFS may keep locks to one node, or have none; there the heartbeat has to tell. */
static bool lives_without_lock(int file, const struct rs_found *found)
{
    char host[RS_HOST_LENGTH] = "";
    gethostname(host, sizeof host - 1);
    struct statfs system;
    bool has_locks = flock(file, LOCK_UN) == 0;
    bool locks_are_local = fstatfs(file, &system) == 0 &&
                           (system.f_type == LUSTRE_MAGIC || system.f_type == GPFS_MAGIC);
    if (has_locks && (!locks_are_local || found->host == rs_intern(host)))
        return false;
    double last_sign = (double)found->start_ns / 1e9 + found->seconds;
    return found->state == RS_STATE_RUNNING && (double)time(NULL) < last_sign + SILENCE_SECONDS;
}

static const char *scan_record(struct rs_inventory *inventory, const char *path, int file)
{
    struct rs_found place = {.path = path, .origin = RS_ORIGIN_SPOOL, .alive = is_locked(file)};
    void *data = read_record(file, &place.length);
    size_t position = inventory->count;
    const char *problem = rs_inventory_add(inventory, &place, data);
    free(data);
    if (position < inventory->count && !place.alive)
        inventory->items[position].alive = lives_without_lock(file, &inventory->items[position]);
    return place.alive ? NULL : problem; /* a live one is still being set up */
}

static const char *scan_bundle(struct rs_inventory *inventory, const char *path, int file,
                               off_t size)
{
    const char *problem = size ? NULL : "it is empty";
    size_t first = inventory->count;
    for (off_t offset = 0; offset < size;) {
        uint64_t length = 0;
        bool has_length = pread(file, &length, sizeof length, offset) == sizeof length;
        offset += sizeof length;
        if (!has_length || !length || offset > size || length > (uint64_t)(size - offset)) {
            problem = "it is cut short";
            break;
        }
        struct rs_found place = {
            .path = path, .offset = offset, .length = length, .origin = RS_ORIGIN_BUNDLE};
        void *data = read_part(file, offset, &place.length);
        const char *unsound = rs_inventory_add(inventory, &place, data);
        problem = unsound ? rs_string(rs_intern(unsound)) : problem;
        free(data);
        offset += (off_t)length;
    }
    for (size_t i = first; problem && i < inventory->count; i++)
        inventory->items[i].origin = RS_ORIGIN_DAMAGED;
    return problem;
}

static bool has_suffix(const char *name, const char *suffix)
{
    size_t length = strlen(name);
    return length >= strlen(suffix) && strcmp(name + length - strlen(suffix), suffix) == 0;
}

static void skip(struct rs_inventory *inventory, const char *path, const char *problem)
{
    inventory->skipped++;
    if (!inventory->quiet)
        rs_complain("skipped %s: %s", path, problem);
}

/* A record says where its profile is to be written, so only our own are believed. */
static void scan_file(struct rs_inventory *inventory, const char *path)
{
    int file = open(path, OPEN_FLAGS);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0) {
        if (errno != ENOENT)
            skip(inventory, path, errno == ELOOP ? "it is a link" : strerror(errno));
    } else if (!S_ISREG(status.st_mode)) {
        skip(inventory, path, "it is not a regular file");
    } else if (status.st_uid != geteuid()) {
        skip(inventory, path, "it belongs to another user, who has to collect it");
    } else {
        const char *problem = has_suffix(path, RS_BUNDLE_SUFFIX)
                                  ? scan_bundle(inventory, path, file, status.st_size)
                                  : scan_record(inventory, path, file);
        bool is_ours = has_suffix(path, RS_RECORD_SUFFIX) || has_suffix(path, RS_BUNDLE_SUFFIX);
        if (problem && inventory->remove_unreadable && is_ours && unlink(path) == 0)
            rs_complain("removed %s: %s", path, problem);
        else if (problem)
            skip(inventory, path, problem);
    }
    if (file >= 0)
        close(file);
}

static int holds_records(const struct dirent *entry)
{
    return has_suffix(entry->d_name, RS_RECORD_SUFFIX) ||
           has_suffix(entry->d_name, RS_BUNDLE_SUFFIX);
}

/* Paths are no text to intern: that would spell out the bytes that are not UTF-8. */
static const char *keep_path(struct rs_inventory *inventory, const char *directory,
                             const char *name)
{
    rs_arguments_add(&inventory->paths, "%s%s%s", directory, *name ? "/" : "", name);
    return inventory->paths.items[inventory->paths.count - 1];
}

bool rs_inventory_scan(struct rs_inventory *inventory, const char *path)
{
    struct dirent **entries;
    int count = scandir(path, &entries, holds_records, alphasort);
    if (count < 0) {
        if (errno != ENOTDIR || access(path, F_OK) != 0)
            return false;
        scan_file(inventory, keep_path(inventory, path, ""));
        return true;
    }
    for (int i = 0; i < count; i++) {
        scan_file(inventory, keep_path(inventory, path, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return true;
}

void rs_inventory_clear(struct rs_inventory *inventory)
{
    free(inventory->items);
    inventory->items = NULL;
    inventory->count = inventory->capacity = inventory->skipped = 0;
    rs_arguments_free(&inventory->paths);
}

/* A process has no heartbeat until MPI_Init returns, but its lock shows that it lives now. */
static void stand_in_for_heartbeat(struct rs_record_header *header)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    double seconds =
        (double)now.tv_sec + ((double)now.tv_nsec - (double)header->start_unix_ns) / 1e9;
    double ticks = seconds * header->ticks_per_second;
    if (ticks > 0 && ticks < (double)INT64_MAX)
        header->alive_tick = header->start_tick + (uint64_t)ticks;
}

bool rs_found_load(const struct rs_found *found, struct rs_loaded *loaded)
{
    bool is_gathered = found->origin == RS_ORIGIN_GATHERED; /* reached through /proc/self/fd */
    int file = open(found->path, is_gathered ? OPEN_FLAGS & ~O_NOFOLLOW : OPEN_FLAGS);
    struct stat status;
    if (file < 0)
        return false;
    size_t length = fstat(file, &status) == 0 && status.st_uid == geteuid() ? found->length : 0;
    loaded->data = found->origin == RS_ORIGIN_SPOOL && length
                       ? read_record(file, &length)
                       : read_part(file, found->offset, &length);
    close(file);
    if (!rs_view_open(&loaded->view, loaded->data, length)) {
        rs_complain("skipped %s: %s", found->path, loaded->view.problem);
        free(loaded->data);
        return false;
    }
    struct rs_record_header *header = loaded->data;
    if (found->alive && found->origin == RS_ORIGIN_SPOOL && header->state == RS_STATE_STARTING)
        stand_in_for_heartbeat(header);
    if (header->rank == found->rank && header->world_size == found->world_size)
        return true;
    rs_loaded_free(loaded);
    return false;
}

void rs_loaded_free(struct rs_loaded *loaded)
{
    rs_view_close(&loaded->view);
    free(loaded->data);
}

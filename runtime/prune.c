/* A record's last sign of life is its file's time, which the heartbeat renews. */
#include "runtime/prune.h"

#include "base/formats/record.h"
#include "base/spool.h"
#include "core/storage.h"
#include "core/warn.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { SECONDS_A_DAY = 86400, BYTES_A_BLOCK = 512, MARKER_AGE = SECONDS_A_DAY, YOUNG_AGE = 600 };

struct record {
    const char *name;
    char run[RS_RUN_LENGTH + 1]; /* empty if it cannot be read */
    time_t age;
    off_t bytes;
    bool alive;
    const struct record *newest; /* of its run */
};

static bool is_stale(time_t age, off_t bytes)
{
    return bytes > RS_SPOOL_STALE_BYTES || age > (time_t)RS_SPOOL_STALE_DAYS * SECONDS_A_DAY;
}

/* Lists our records, and removes old markers on the way. Returns 0 unless one may have to go. */
static size_t list_records(int directory, struct dirent **files, int file_count,
                           struct record *records)
{
    size_t count = 0;
    off_t bytes = 0;
    bool any_stale = false;
    for (int index = 0; index < file_count; index++) {
        const char *name = files[index]->d_name;
        struct stat status;
        if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(status.st_mode) || status.st_uid != geteuid())
            continue;
        struct record record = {name, .age = time(NULL) - status.st_mtime,
                                .bytes = status.st_blocks * BYTES_A_BLOCK};
        if (fnmatch("?*.once", name, 0) == 0 && !status.st_size && record.age > MARKER_AGE)
            unlinkat(directory, name, 0);
        if (fnmatch("?*" RS_RECORD_SUFFIX, name, 0) != 0)
            continue;
        records[count++] = record;
        bytes += record.bytes;
        any_stale |= is_stale(record.age, bytes);
    }
    return any_stale ? count : 0;
}

static void examine(int directory, struct record *record)
{
    int file = openat(directory, record->name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    record->alive = file < 0 || (flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK);
    if (file < 0)
        return;
    struct rs_record_header header;
    if (read(file, &header, sizeof header) == sizeof header)
        memcpy(record->run, header.run, sizeof header.run);
    close(file);
}

static int newest_first(const void *first, const void *second)
{
    const struct record *one = first, *other = second;
    return (one->age > other->age) - (one->age < other->age);
}

/* The newest record of each run comes to stand for all of it. */
static void group(int directory, struct record *records, struct record *end)
{
    qsort(records, (size_t)(end - records), sizeof *records, newest_first);
    for (struct record *record = records; record < end; record++) {
        examine(directory, record);
        struct record *newest = *record->run ? records : record;
        while (strcmp(newest->run, record->run) != 0)
            newest++;
        newest->bytes += newest == record ? 0 : record->bytes;
        newest->alive |= record->alive;
        record->newest = newest;
    }
}

static void remove_stale(int directory, const struct record *records, const struct record *end)
{
    const char *latest_removed = NULL;
    size_t ended = 0, removed = 0;
    off_t bytes = 0;
    for (const struct record *run = records; run < end; run++) {
        if (run->newest != run || run->alive)
            continue;
        bytes += run->bytes;
        /* A young run may have yet to lock its files, or be about to be collected. */
        if (!ended++ || run->age < YOUNG_AGE || !is_stale(run->age, bytes))
            continue;
        for (const struct record *record = run; record < end; record++)
            if (record->newest == run)
                unlinkat(directory, record->name, 0);
        if (!removed++)
            latest_removed = *run->run ? run->run : "unreadable";
    }
    if (removed)
        rs_warn(
            "pruned",
            "deleted the records of %zu uncollected run%s from the spool (the latest: %s), since "
            "it keeps them for %d days and up to %d GiB. rankscope-collect --list shows the rest",
            removed, removed == 1 ? "" : "s", latest_removed, RS_SPOOL_STALE_DAYS,
            RS_SPOOL_STALE_BYTES >> 30);
}

void rs_spool_prune(void)
{
    const char *problem;
    char *path = rs_storage_spool_path();
    int directory = path ? rs_spool_open(path, false, &problem) : -1;
    free(path);
    if (directory < 0)
        return;
    struct dirent **files = NULL;
    /* One of a node's ranks is enough. */
    int file_count = flock(directory, LOCK_EX | LOCK_NB) == 0
                         ? scandirat(directory, ".", &files, NULL, NULL)
                         : 0;
    struct record *records = file_count > 0 ? calloc((size_t)file_count, sizeof *records) : NULL;
    if (records) {
        struct record *end = records + list_records(directory, files, file_count, records);
        group(directory, records, end);
        remove_stale(directory, records, end);
    }
    free(records);
    while (file_count > 0)
        free(files[--file_count]);
    free((void *)files);
    close(directory);
}

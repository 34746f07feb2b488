/* A record's last sign of life is its file's time, which the heartbeat renews. */
#include "core/prune.h"

#include "base/formats/record.h"
#include "core/warn.h"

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

struct record {
    char name[NAME_MAX + 1];
    char run[RS_RUN_LENGTH + 1]; /* empty if it cannot be read */
    time_t changed;
    off_t bytes;
    bool alive;
};

struct run {
    const struct record *records;
    size_t count;
    time_t changed;
    off_t bytes;
    bool alive;
};

static bool ends_with(const char *name, const char *suffix)
{
    size_t length = strlen(name);
    return length > strlen(suffix) && strcmp(name + length - strlen(suffix), suffix) == 0;
}

static bool is_stale(time_t age, off_t bytes)
{
    return bytes > RS_SPOOL_STALE_BYTES || age > (time_t)RS_SPOOL_STALE_DAYS * SECONDS_A_DAY;
}

/* Lists our records, and removes old markers on the way. Returns 0 unless one may have to go. */
static size_t list_records(DIR *listing, time_t now, struct record **records)
{
    size_t count = 0, capacity = 0;
    off_t bytes = 0;
    bool any_stale = false;
    for (struct dirent *entry; (entry = readdir(listing));) {
        struct stat status;
        if (fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(status.st_mode) || status.st_uid != geteuid())
            continue;
        time_t age = now - status.st_mtime;
        if (ends_with(entry->d_name, ".once") && !status.st_size && age > MARKER_AGE)
            unlinkat(dirfd(listing), entry->d_name, 0);
        if (!ends_with(entry->d_name, RS_RECORD_SUFFIX))
            continue;
        if (count == capacity) {
            capacity = 2 * capacity + 1;
            struct record *grown = reallocarray(*records, capacity, sizeof *grown);
            if (!grown)
                return 0;
            *records = grown;
        }
        struct record *record = *records + count++;
        *record =
            (struct record){.changed = status.st_mtime, .bytes = status.st_blocks * BYTES_A_BLOCK};
        snprintf(record->name, sizeof record->name, "%s", entry->d_name);
        bytes += record->bytes;
        any_stale |= is_stale(age, bytes);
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

static int by_run(const void *first, const void *second)
{
    return strcmp(((const struct record *)first)->run, ((const struct record *)second)->run);
}

static int newest_first(const void *first, const void *second)
{
    const struct run *one = first, *other = second;
    return (one->changed < other->changed) - (one->changed > other->changed);
}

static size_t group(struct record *records, size_t count, struct run *runs)
{
    qsort(records, count, sizeof *records, by_run);
    size_t run_count = 0;
    for (const struct record *record = records; record < records + count; record++) {
        if (!run_count || !*record->run || by_run(record - 1, record) != 0)
            runs[run_count++] = (struct run){.records = record};
        struct run *run = &runs[run_count - 1];
        run->count++;
        run->bytes += record->bytes;
        run->alive |= record->alive;
        if (record->changed > run->changed)
            run->changed = record->changed;
    }
    qsort(runs, run_count, sizeof *runs, newest_first);
    return run_count;
}

static void remove_stale(int directory, const struct run *runs, size_t count, time_t now)
{
    const struct run *latest_removed = NULL;
    size_t ended = 0, removed = 0;
    off_t bytes = 0;
    for (const struct run *run = runs; run < runs + count; run++) {
        if (run->alive)
            continue;
        bytes += run->bytes;
        /* A young run may have yet to lock its files, or be about to be collected. */
        time_t age = now - run->changed;
        if (!ended++ || age < YOUNG_AGE || !is_stale(age, bytes))
            continue;
        for (size_t index = 0; index < run->count; index++)
            unlinkat(directory, run->records[index].name, 0);
        if (!removed++)
            latest_removed = run;
    }
    if (removed)
        rs_warn(
            "pruned",
            "deleted the records of %zu uncollected run%s from the spool (the latest: %s), since "
            "it keeps them for %d days and up to %d GiB. rankscope-collect --list shows the rest",
            removed, removed == 1 ? "" : "s",
            *latest_removed->records->run ? latest_removed->records->run : "unreadable",
            RS_SPOOL_STALE_DAYS, RS_SPOOL_STALE_BYTES >> 30);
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
    struct record *records = NULL;
    size_t count = list_records(listing, now, &records);
    struct run *runs = count ? calloc(count, sizeof *runs) : NULL;
    if (runs) {
        for (size_t index = 0; index < count; index++)
            examine(directory, &records[index]);
        remove_stale(directory, runs, group(records, count, runs), now);
    }
    free(runs);
    free(records);
    closedir(listing);
}

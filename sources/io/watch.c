#include "sources/io/watch.h"

#include "base/proc.h"
#include "core/record.h"
#include "core/slow.h"
#include "sources/io/rows.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rs_unseen_io_block *unseen;
static int64_t unseen_at_start[RS_IO_WAYS];

/* False if the kernel keeps no count. */
static bool count_unseen(int64_t bytes[RS_IO_WAYS])
{
    static const char *const labels[] = {[RS_READ] = "rchar: ", [RS_WRITE] = "wchar: "};
    char text[256];
    uint64_t own = rs_proc_read("/proc/self/io", text, sizeof text);
    for (enum rs_io_way way = RS_READ; way < RS_IO_WAYS; way++) {
        const char *line = strstr(text, labels[way]);
        if (!line)
            return false;
        uint64_t seen = RS_GET(rs_io_other_bytes[way]) - (way == RS_READ ? own : 0);
        for (const struct rs_thread *thread = rs_threads(); thread; thread = thread->next)
            for (size_t bin = 0; rs_io_state(thread) && bin < RS_TIMELINE_BINS; bin++)
                seen += RS_GET(rs_io_state(thread)->block->bins[bin].bytes[way]);
        bytes[way] = (int64_t)(strtoull(line + strlen(labels[way]), NULL, 10) - seen);
    }
    return true;
}

void rs_io_watch_from_now(void)
{
    RS_SLOW_PATH(&lock);
    const struct rs_unseen_io_block none = {.block.kind = RS_BLOCK_UNSEEN_IO};
    if (count_unseen(unseen_at_start) && !unseen)
        unseen = rs_record_append(&none, sizeof none, sizeof none, RS_ROOM_RESERVE);
}

static void note_unseen(void)
{
    int64_t bytes[RS_IO_WAYS];
    if (unseen && count_unseen(bytes))
        for (enum rs_io_way way = RS_READ; way < RS_IO_WAYS; way++)
            unseen->bytes[way] =
                bytes[way] > unseen_at_start[way] ? bytes[way] - unseen_at_start[way] : 0;
}

/* For each file that is being placed, one more than the length of its mount point so far. */
static uint16_t matches[RS_IO_FILES];

static void place_under(char *point, const char *type, struct rs_file_block *const *files,
                        size_t count)
{
    size_t length = 0;
    for (const char *at = point; *at; at++, length++) {
        point[length] = *at;
        if (*at == '\\' && strspn(at + 1, "01234567") >= 3) {
            point[length] = (char)((at[1] & 7) << 6 | (at[2] & 7) << 3 | (at[3] & 7));
            at += 3;
        }
    }
    length = length == 1 ? 0 : length;
    for (size_t index = 0; index < count; index++) {
        struct rs_file_block *file = files[index];
        if (matches[index] && matches[index] <= length + 1 &&
            strncmp(file->path, point, length) == 0 &&
            (file->path[length] == '/' || !file->path[length])) {
            matches[index] = (uint16_t)(length + 1);
            memcpy(file->system, type, sizeof file->system);
        }
    }
}

/* From the table of mounts, since statfs would ask the file system's servers. */
static void note_systems(void)
{
    enum { DEVICE, POINT, TYPE, FIELDS };
    static char fields[FIELDS][PATH_MAX], text[4096];
    size_t count, waiting = 0;
    struct rs_file_block *const *files = rs_files(&count);
    for (size_t index = 0; index < count; index++) {
        matches[index] = RS_GET(files[index]->flags) & RS_FILE_OPENED && !*files[index]->system;
        waiting += matches[index];
        if (matches[index])
            *files[index]->system = '?';
    }
    int table = waiting ? open("/proc/thread-self/mounts", O_RDONLY | O_CLOEXEC) : -1;
    if (table < 0)
        return;
    size_t field = DEVICE, length = 0;
    for (ssize_t size; (size = read(table, text, sizeof text)) > 0;)
        for (const char *at = text; at < text + size; at++) {
            if (*at == '\n')
                place_under(fields[POINT], fields[TYPE], files, count);
            if (*at == '\n' || *at == ' ') {
                field = *at == ' ' ? field + 1 : DEVICE;
                length = 0;
            } else if (field < FIELDS && length + 1 < PATH_MAX) {
                fields[field][length++] = *at;
                fields[field][length] = '\0';
            }
        }
    close(table);
}

/* The pointer is the program's, and may be invalid by now, or always have been. */
static void note_path(const struct rs_thread *thread)
{
    static char path[PATH_MAX];
    struct rs_io_thread *state = rs_io_state(thread);
    uint64_t start = RS_GET(thread->row->call_start);
    if (!state || RS_GET(thread->row->in_flight.call) != state->block->block.id ||
        RS_GET(state->block->file) || state->block->path_start == start)
        return;
    int memory = open("/proc/thread-self/mem", O_RDONLY | O_CLOEXEC);
    if (memory < 0)
        return;
    ssize_t length = pread(memory, path, sizeof path - 1, (off_t)RS_GET(state->path));
    close(memory);
    path[length > 0 ? length : 0] = '\0';
    char *shown = state->block->path;
    if (!*path || !rs_absolute_path(RS_GET(thread->tid), RS_GET(state->directory), path, shown,
                                    sizeof state->block->path))
        *(char *)mempcpy(shown, path, strnlen(path, sizeof state->block->path - 1)) = '\0';
    state->block->path_start = start;
}

void rs_io_watch(void)
{
    RS_SLOW_PATH(&lock);
    note_unseen();
    note_systems();
    for (const struct rs_thread *thread = rs_threads(); thread; thread = thread->next)
        note_path(thread);
}

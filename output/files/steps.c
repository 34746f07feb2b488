#include "output/files/steps.h"

#include "base/command/index.h"
#include "base/command/memory.h"
#include "base/command/slurm.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Locked, since NFS cannot append from two nodes at once. Returns -1 unless it is our own. */
static int open_notes(const char *path, int flags)
{
    int file =
        path ? open(path, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR) : -1;
    struct stat status;
    if (file < 0)
        return -1;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid()) {
        close(file);
        return -1;
    }
    flock(file, LOCK_EX);
    return file;
}

void rs_steps_add(const char *job, const struct rs_step_note *note)
{
    int file = open_notes(rs_slurm_steps_file(job), O_WRONLY | O_APPEND | O_CREAT);
    if (file < 0)
        return;
    off_t end = lseek(file, 0, SEEK_END);
    /* Half a note would hide all later ones. */
    if (write(file, note, sizeof *note) != sizeof *note && ftruncate(file, end) != 0)
        unlink(rs_slurm_steps_file(job));
    close(file);
}

#define TERMINATE(text) ((text)[sizeof(text) - 1] = '\0')

struct rs_step_note *rs_steps_take(const char *job, size_t *count)
{
    *count = 0;
    const char *path = rs_slurm_steps_file(job);
    int file = open_notes(path, O_RDWR);
    if (file < 0)
        return NULL;
    struct rs_index runs = {.value_size = sizeof(struct rs_step_note)};
    struct rs_step_note note;
    while (read(file, &note, sizeof note) == sizeof note && note.size == sizeof note) {
        TERMINATE(note.run);
        TERMINATE(note.step);
        TERMINATE(note.command);
        TERMINATE(note.finding);
        for (size_t i = 0; i < RS_STEP_CAUSES; i++)
            TERMINATE(note.losses[i].cause);
        char *key = rs_format("%s %a", note.run, note.start);
        *(struct rs_step_note *)rs_index_at(&runs, key, strlen(key)) = note;
        free(key);
    }
    close(file);
    unlink(path);
    *count = runs.count;
    struct rs_step_note *notes = rs_allocate(runs.count + 1, sizeof *notes);
    for (size_t i = 0; i < runs.count; i++)
        notes[i] = ((struct rs_step_note *)runs.values)[i];
    rs_index_free(&runs);
    return notes;
}

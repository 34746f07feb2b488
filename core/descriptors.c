#include "core/descriptors.h"

#include "core/slow.h"
#include "core/start.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CLOSE_RANGE_CALL = 436, CLOSE_RANGE_UNSHARING = 2 }; /* older headers lack them */

bool rs_is_jobs_output(int descriptor)
{
    const struct stat *first = &rs_process_start()->outputs[descriptor];
    struct stat now;
    return first->st_mode && fstat(descriptor, &now) == 0 && now.st_dev == first->st_dev &&
           now.st_ino == first->st_ino;
}

bool rs_write_without_signals(int descriptor, const void *data, size_t length)
{
    RS_SLOW_PATH(NULL);
    ssize_t written = write(descriptor, data, length);
    if (written < 0 && (errno == EPIPE || errno == EFBIG)) {
        sigset_t raised;
        sigemptyset(&raised);
        sigaddset(&raised, errno == EPIPE ? SIGPIPE : SIGXFSZ);
        sigtimedwait(&raised, NULL, &(struct timespec){0});
    }
    return written == (ssize_t)length;
}

int rs_descriptor_above_stdio(int descriptor)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

/* For kernels before 5.9. opendir would allocate. */
static void close_listed(int first)
{
    close(first); /* so that a full table has room for the listing */
    int listing = open("/proc/thread-self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    _Alignas(struct dirent64) char entries[2048];
    for (long size; (size = syscall(SYS_getdents64, listing, entries, sizeof entries)) > 0;)
        for (long offset = 0; offset < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + offset);
            int descriptor = (int)strtol(entry->d_name, NULL, 10);
            if (*entry->d_name != '.' && descriptor >= first && descriptor != listing)
                close(descriptor);
            offset += entry->d_reclen;
        }
    close(listing);
}

void rs_descriptors_close_from(int first)
{
    if (syscall(CLOSE_RANGE_CALL, first, ~0U, 0) != 0)
        close_listed(first);
}

bool rs_descriptors_detach(int first)
{
    if (syscall(CLOSE_RANGE_CALL, first, ~0U, CLOSE_RANGE_UNSHARING) == 0)
        return true;
    /* Copies that could not be closed would keep the program's pipes from ever ending. */
    if (access("/proc/thread-self/fd", R_OK) != 0 || unshare(CLONE_FILES) != 0)
        return false;
    close_listed(first);
    return true;
}

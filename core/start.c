#include "core/start.h"

#include <errno.h>
#include <limits.h>
#include <time.h>
#include <unistd.h>

static struct rs_start start;

__attribute__((constructor)) static void note_start(void)
{
    static char directory[PATH_MAX];
    if (start.unix_ns)
        return;
    int error = errno;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    start.directory = getcwd(directory, sizeof directory);
    start.unix_ns = (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
    errno = error;
}

struct rs_start rs_process_start(void)
{
    note_start();
    return start;
}

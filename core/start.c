#include "core/start.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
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
    for (int output = STDOUT_FILENO; output <= STDERR_FILENO; output++)
        fstat(output, &start.outputs[output]);
    Dl_info self;
    if (dladdr(directory, &self) && realpath(self.dli_fname, start.library_directory))
        *strrchr(start.library_directory, '/') = '\0';
    errno = error;
}

const struct rs_start *rs_process_start(void)
{
    note_start();
    return &start;
}

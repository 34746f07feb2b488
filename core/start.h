/* How the process started, whatever the program has done since. */
#ifndef RS_CORE_START_H
#define RS_CORE_START_H

#include <limits.h>
#include <stdint.h>
#include <sys/stat.h>

struct rs_start {
    const char *directory; /* absolute; NULL if it has no name */
    int64_t unix_ns;
    struct stat outputs[3];           /* of descriptors 1 and 2; st_mode is 0 if one was closed */
    char library_directory[PATH_MAX]; /* ours, absolute; empty if it is unknown */
};

/* Noted at the first call, or else by our constructor. That runs after those of the program's
 * libraries, which may change directory or reuse a descriptor, so the loader's hook calls this. */
const struct rs_start *rs_process_start(void);

#endif

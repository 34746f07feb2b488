/* Where and when the process started, whatever the program has done since. */
#ifndef RS_CORE_START_H
#define RS_CORE_START_H

#include <stdint.h>

struct rs_start {
    const char *directory; /* absolute; NULL if it has no name */
    int64_t unix_ns;
};

/* Noted when the library is loaded, or at the first call if that comes earlier. */
struct rs_start rs_process_start(void);

#endif

/* Small files of /proc and /sys. These allocate nothing. */
#ifndef RS_BASE_PROC_H
#define RS_BASE_PROC_H

#include <stddef.h>
#include <stdint.h>

/* Reads up to size - 1 bytes and terminates them. Returns their number: 0 if it cannot. */
size_t rs_proc_read(const char *path, char *text, size_t size);

struct rs_memory {
    uint64_t resident, peak; /* bytes; 0 if unknown */
};

/* The peak is this program's own: getrusage would also count the launcher that forked it. */
struct rs_memory rs_proc_memory(void);

#endif

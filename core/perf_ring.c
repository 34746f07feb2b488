#include "core/perf_ring.h"

#include "base/proc.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static unsigned long pinned_kilobytes(void)
{
    char status[4096];
    rs_proc_read("/proc/thread-self/status", status, sizeof status);
    const char *line = strstr(status, "\nVmPin:");
    return line ? strtoul(line + strlen("\nVmPin:"), NULL, 10) : 0;
}

rlim_t rs_locking_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_MEMLOCK, &limit) == 0 ? limit.rlim_cur : 0;
}

struct perf_event_mmap_page *rs_perf_ring_map(int descriptor, size_t size)
{
    size += (size_t)sysconf(_SC_PAGESIZE);
    bool is_limited = rs_locking_limit() != RLIM_INFINITY;
    unsigned long before = is_limited ? pinned_kilobytes() : 0;
    void *ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (ring != MAP_FAILED && is_limited && pinned_kilobytes() > before) {
        munmap(ring, size);
        return NULL;
    }
    return ring == MAP_FAILED ? NULL : ring;
}

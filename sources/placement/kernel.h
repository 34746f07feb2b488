/* What Linux tells about the threads of this process. These may change errno. */
#ifndef RS_SOURCES_PLACEMENT_KERNEL_H
#define RS_SOURCES_PLACEMENT_KERNEL_H

#include "base/cpuset.h"
#include "base/formats/placement.h"

#include <sys/types.h>

/* Returns how many of the set's words the kernel uses; 0, with an empty set, on failure. */
size_t rs_binding_get(pid_t tid, struct rs_cpuset *cpus);
bool rs_binding_set(pid_t tid, const struct rs_cpuset *cpus);

struct rs_look {
    uint64_t usage[RS_USAGES]; /* since the thread began */
    int cpu;
    unsigned unknown; /* RS_PLACE_*_UNKNOWN */
};

/* False if the thread is gone. Tens of microseconds. */
bool rs_look_at(pid_t tid, struct rs_look *look);

#endif

#ifndef RS_SOURCES_SCHEDULER_ALLOCATION_H
#define RS_SOURCES_SCHEDULER_ALLOCATION_H

#include "base/formats/scheduler.h"

/* The tightest memory limit below `memory` among a process's cgroups and their ancestors, of either
 * version; or `memory`. `cgroups` is the text of /proc/PID/cgroup, and is cut up. */
struct rs_allocation_block rs_allocation_find(char *cgroups, const char *mount, uint64_t memory);

/* Notes in the record what this process may use. May change errno. */
void rs_allocation_note(void);

#endif

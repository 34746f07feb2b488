#include "sources/scheduler/allocation.h"

#include "base/proc.h"
#include "core/map.h"
#include "core/record.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>

/* Of equal limits, the outermost holds for most processes. */
static void climb(struct rs_allocation_block *found, const char *mount, const char *hierarchy,
                  char *cgroup, const char *file)
{
    for (char *end = strchr(cgroup, '\0'); end; end = strrchr(cgroup, '/')) {
        char path[PATH_MAX], text[32];
        *end = '\0';
        snprintf(path, sizeof path, "%s%s%s/%s", mount, hierarchy, cgroup, file);
        rs_proc_read(path, text, sizeof text);
        uint64_t limit = strtoull(text, NULL, 10); /* 0 for "max" */
        if (limit && limit <= found->memory) {
            found->memory = limit;
            found->cgroup = rs_hash_text(0, cgroup, strlen(cgroup)) | 1;
        }
    }
}

struct rs_allocation_block rs_allocation_find(char *cgroups, const char *mount, uint64_t memory)
{
    struct rs_allocation_block found = {.block.kind = RS_BLOCK_ALLOCATION, .memory = memory};
    for (char *line; (line = strsep(&cgroups, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (line && !*controllers)
            climb(&found, mount, "", line, "memory.max");
        else if (line && strcmp(controllers, "memory") == 0)
            climb(&found, mount, "/memory", line, "memory.limit_in_bytes");
    }
    return found;
}

void rs_allocation_note(void)
{
    static char cgroups[8192];
    struct sysinfo node = {0};
    sysinfo(&node);
    rs_proc_read("/proc/self/cgroup", cgroups, sizeof cgroups);
    struct rs_allocation_block block =
        rs_allocation_find(cgroups, "/sys/fs/cgroup", (uint64_t)node.totalram * node.mem_unit);
    const char *cpus = getenv("SLURM_CPUS_ON_NODE");
    block.cpus = cpus ? strtoull(cpus, NULL, 10) : 0;
    rs_record_append(&block, sizeof block, sizeof block, RS_ROOM_RESERVE);
}

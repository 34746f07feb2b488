/* debuginfo.h in a build without libdw. */
#include "output/symbols/debuginfo.h"

struct rs_debuginfo *rs_debuginfo_open(const struct rs_module_block *module, const char **problem)
{
    (void)module;
    *problem = "this Rankscope was built without libdw. Rebuild it with libdw, or use addr2line.";
    return NULL;
}

void rs_debuginfo_close(struct rs_debuginfo *info)
{
    (void)info;
}

size_t rs_debuginfo_frames(struct rs_debuginfo *info, uint64_t address, struct rs_frame frames[],
                           size_t room)
{
    (void)room;
    frames[0] = rs_debuginfo_function(info, address);
    return 1;
}

struct rs_frame rs_debuginfo_function(struct rs_debuginfo *info, uint64_t address)
{
    (void)info;
    (void)address;
    return (struct rs_frame){0};
}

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

size_t rs_debuginfo_frames(struct rs_debuginfo *info, uint64_t address, struct rs_location frames[],
                           size_t room)
{
    (void)room;
    frames[0] = rs_debuginfo_function(info, address);
    return 1;
}

struct rs_location rs_debuginfo_function(struct rs_debuginfo *info, uint64_t address)
{
    (void)info;
    (void)address;
    return (struct rs_location){0};
}

rs_text rs_debuginfo_symbol(struct rs_debuginfo *info, uint64_t address)
{
    return rs_debuginfo_function(info, address).function;
}

uint64_t rs_debuginfo_packed_size(const struct rs_debuginfo *info)
{
    (void)info;
    return 0;
}

bool rs_debuginfo_tail_call(struct rs_debuginfo *info, uint64_t return_address, const char *callee,
                            struct rs_tail_call *found)
{
    (void)info;
    (void)return_address;
    (void)callee;
    (void)found;
    return false;
}

#include "base/cores.h"

static bool is_index(int index)
{
    return index >= 0 && index < RS_MAX_CPUS;
}

const struct rs_cpu *rs_cpu_at(struct rs_cpus node, int cpu)
{
    const struct rs_cpu *at = cpu >= 0 && (size_t)cpu < node.count ? &node.items[cpu] : NULL;
    return at && is_index(at->core) && is_index(at->package) && is_index(at->numa) ? at : NULL;
}

struct rs_cpuset rs_cores_of(struct rs_cpus node, const struct rs_cpuset *cpus)
{
    struct rs_cpuset cores = {0};
    RS_CPUSET_EACH(cpus, cpu)
    {
        const struct rs_cpu *at = rs_cpu_at(node, cpu);
        if (at)
            rs_cpuset_add(&cores, at->core);
    }
    return cores;
}

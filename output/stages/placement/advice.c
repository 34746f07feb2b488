#include "output/stages/placement/advice.h"

static bool is(rs_text launcher, const char *name)
{
    return launcher == rs_intern(name);
}

static rs_text binding_flags(rs_text launcher, int threads)
{
    if (is(launcher, "srun"))
        return rs_intern_format("srun --cpus-per-task=%d --threads-per-core=1 --cpu-bind=cores",
                                threads);
    if (is(launcher, "openmpi") && threads > 1)
        return rs_intern_format("mpirun --map-by slot:PE=%d --bind-to core", threads);
    if (is(launcher, "openmpi"))
        return rs_intern("mpirun --map-by core --bind-to core");
    if (is(launcher, "hydra"))
        return rs_intern_format("mpiexec -bind-to core:%d", threads);
    return rs_intern_format(
        "binding each rank to %d core%s of its own, as srun --cpu-bind=cores or "
        "mpirun --bind-to core do",
        threads, threads > 1 ? "s" : "");
}

rs_text rs_advise_binding(rs_text launcher, int threads_per_rank, bool pinning_would_do)
{
    return rs_intern_format("Try %s%s%s.", rs_string(binding_flags(launcher, threads_per_rank)),
                            threads_per_rank > 1 ? ", with OMP_PLACES=cores OMP_PROC_BIND=close"
                                                 : "",
                            pinning_would_do ? "; or RANKSCOPE_PIN=core" : "");
}

rs_text rs_advise_rank_per_numa_node(rs_text launcher, int numa_nodes, int cores_in_each)
{
    rs_text flags = rs_intern("the launcher's option to bind ranks to NUMA nodes");
    if (is(launcher, "srun"))
        flags = rs_intern_format("srun --ntasks-per-node=%d --cpus-per-task=%d --cpu-bind=cores",
                                 numa_nodes, cores_in_each);
    else if (is(launcher, "openmpi"))
        flags = rs_intern("mpirun --map-by numa --bind-to numa");
    else if (is(launcher, "hydra"))
        flags = rs_intern("mpiexec -bind-to numa");
    return rs_intern_format("Try %d ranks a node, each with at most %d thread%s: %s.", numa_nodes,
                            cores_in_each, cores_in_each > 1 ? "s" : "", rs_string(flags));
}

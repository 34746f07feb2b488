/* From CPUs to cores, for the library and the writer alike. */
#ifndef RS_BASE_CORES_H
#define RS_BASE_CORES_H

#include "base/cpuset.h"
#include "base/formats/placement.h"

#include <stddef.h>

/* A node's CPUs, by the operating system's number. */
struct rs_cpus {
    const struct rs_cpu *items;
    size_t count; /* 0 if they are unknown */
};

/* NULL for a CPU that the node lacks. Otherwise its indexes fit in a struct rs_cpuset. */
const struct rs_cpu *rs_cpu_at(struct rs_cpus node, int cpu);

/* The cores that some of `cpus` belong to. */
struct rs_cpuset rs_cores_of(struct rs_cpus node, const struct rs_cpuset *cpus);

#endif

#include "output/commands/topology/describe.h"

#include "base/cpuset.h"

static int16_t index_above(hwloc_topology_t topology, hwloc_obj_t cpu, hwloc_obj_type_t type,
                           unsigned otherwise)
{
    hwloc_obj_t above = hwloc_get_ancestor_obj_by_type(topology, type, cpu);
    return (int16_t)(above ? above->logical_index : otherwise);
}

/* The nearest memory; of several kinds, the first, which is the ordinary one. */
static int16_t numa_node_of(hwloc_obj_t object)
{
    while (object && !object->memory_first_child)
        object = object->parent;
    while (object && object->type != HWLOC_OBJ_NUMANODE)
        object = object->memory_first_child;
    return (int16_t)(object ? object->logical_index : 0);
}

uint32_t rs_describe_cpus(hwloc_topology_t topology, struct rs_cpu *cpus)
{
    hwloc_const_cpuset_t allowed = hwloc_topology_get_allowed_cpuset(topology);
    uint32_t count = 0;
    for (hwloc_obj_t cpu = NULL; (cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu));) {
        if (cpu->os_index >= RS_MAX_CPUS)
            continue;
        while (count <= cpu->os_index)
            cpus[count++] = (struct rs_cpu){-1, -1, -1, 0};
        cpus[cpu->os_index] = (struct rs_cpu){
            .core = index_above(topology, cpu, HWLOC_OBJ_CORE, cpu->logical_index),
            .package = index_above(topology, cpu, HWLOC_OBJ_PACKAGE, 0),
            .numa = numa_node_of(cpu),
            .allowed = (int16_t)hwloc_bitmap_isset(allowed, cpu->os_index),
        };
    }
    return count;
}

/* hwloc's view of a node, in the record's terms. For rankscope-topology: it needs hwloc. */
#ifndef RS_OUTPUT_COMMANDS_TOPOLOGY_DESCRIBE_H
#define RS_OUTPUT_COMMANDS_TOPOLOGY_DESCRIBE_H

#include "base/formats/placement.h"

#include <hwloc.h>

/* Fills up to RS_MAX_CPUS entries and returns how many. */
uint32_t rs_describe_cpus(hwloc_topology_t topology, struct rs_cpu *cpus);

#endif

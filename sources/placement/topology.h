/* The node's CPUs. The first rank of a node has rankscope-topology load them, and leaves them in
 * the spool for the others. Nobody waits for anybody. Not thread-safe. */
#ifndef RS_SOURCES_PLACEMENT_TOPOLOGY_H
#define RS_SOURCES_PLACEMENT_TOPOLOGY_H

#include "base/cores.h"

/* Loads the topology if this is the node's first rank. */
void rs_topology_start(void);

/* Puts the CPUs in the record, if they are not there yet. If the first rank has not left them,
 * it loads them itself only if it `must`. */
struct rs_cpus rs_topology_get(bool must);

#endif

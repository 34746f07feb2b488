/* The job's hosts, and each distinct topology among them. */
#ifndef RS_OUTPUT_STAGES_PLACEMENT_NODES_H
#define RS_OUTPUT_STAGES_PLACEMENT_NODES_H

#include "base/cores.h"
#include "output/stages/stage.h"

struct rs_topology {
    uint64_t shape; /* a hash of what makes two nodes alike; never 0 */
    int32_t topology, cpus, cores, packages, numa_nodes;
    rs_text model, xml;
};

struct rs_nodes {
    struct rs_totals *hosts, *topologies, *cpus;
};

void rs_nodes_begin(struct rs_nodes *nodes, struct rs_job *job);
void rs_nodes_add(struct rs_nodes *nodes, const struct rs_rank *rank);

/* NULL if it is unknown. */
const struct rs_topology *rs_nodes_topology(const struct rs_nodes *nodes, rs_text host);

/* Fills in a topology's CPUs, all allowed. `room` has RS_MAX_CPUS. */
struct rs_cpus rs_nodes_cpus(const struct rs_nodes *nodes, const struct rs_topology *topology,
                             struct rs_cpu *room);

/* The CPUs as a rank's record has them, with its cgroup's limits. */
struct rs_cpus rs_cpus_of_rank(const struct rs_rank *rank);

/* Writes the tables hosts, topologies and cpus. */
void rs_nodes_write(const struct rs_nodes *nodes, struct rs_job *job);

#endif

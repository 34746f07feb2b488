/* The job's hosts, and each distinct topology among them. Start from a zeroed one. */
#ifndef RS_OUTPUT_STAGES_PLACEMENT_NODES_H
#define RS_OUTPUT_STAGES_PLACEMENT_NODES_H

#include "base/cores.h"
#include "output/stages/stage.h"

struct rs_topology {
    int32_t topology, cores, packages, numa_nodes;
    rs_text model, xml;
    struct rs_cpus cpus;
};

struct rs_host {
    rs_text host;
    int32_t ranks;
    int32_t topology; /* -1 if unknown */
};

struct rs_nodes {
    struct rs_index hosts, topologies;
};

/* Counts a rank, and returns its host's number. */
uint32_t rs_nodes_add(struct rs_nodes *nodes, const struct rs_rank *rank);

const struct rs_host *rs_nodes_host(const struct rs_nodes *nodes, uint32_t host);

/* NULL if it is unknown. */
const struct rs_topology *rs_nodes_topology(const struct rs_nodes *nodes, uint32_t host);

/* The CPUs as a rank's record has them, with its cgroup's limits. */
struct rs_cpus rs_cpus_of_rank(const struct rs_rank *rank);

/* Writes the tables hosts, topologies and cpus. */
void rs_nodes_write(const struct rs_nodes *nodes, struct rs_job *job);
void rs_nodes_free(struct rs_nodes *nodes);

#endif

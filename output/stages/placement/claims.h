/* What each rank asks of its node's cores, in a few bytes, kept until all of them have come. */
#ifndef RS_OUTPUT_STAGES_PLACEMENT_CLAIMS_H
#define RS_OUTPUT_STAGES_PLACEMENT_CLAIMS_H

#include "output/stages/placement/nodes.h"
#include "output/stages/placement/threads.h"

/* The threads of one rank that are bound to the same cores. */
struct rs_claim {
    rs_text host;
    uint32_t tenant;
    uint32_t cores; /* a key of core_sets */
    uint32_t core_count;
    uint32_t threads; /* how many of them want a core at the same time */
};

/* A rank. Its place in the list is its place in the job's. */
struct rs_tenant {
    uint32_t usable; /* the cores that its cgroup allows, as a key of core_sets */
    uint32_t threads;
    /* Of the thread that has most. */
    float cpu_time, cpu_wait_time, migrations;
    uint8_t cpus_a_core;
    bool wait_unknown;
    bool left_numa_node; /* one thread worked in several */
    bool spans_numa_nodes;
    /* Set by rs_claims_settle. */
    bool crowded;      /* it shares cores, while others of the node are idle */
    bool node_is_full; /* the node has more threads than cores */
    uint16_t idle_cores;
    uint16_t node_threads, node_cpus; /* the busy threads, and the hardware threads for them */
    float core_share;
};

/* The nodes that have more busy threads than cores, and the one that has most for each core. */
struct rs_full_nodes {
    uint32_t count;
    double load;
    int32_t rank;
    uint32_t threads, cores;
};

struct rs_claims {
    struct rs_index core_sets;
    struct rs_totals *full_nodes; /* set by rs_claims_settle */
    struct rs_list *claims, *tenants;

    /* Of the latest rank. */
    struct rs_index loads;
    struct rs_cpuset seen_at_work;
};

void rs_claims_begin(struct rs_claims *claims, struct rs_job *job);

/* For each rank: the first, then the second for each of its threads, then the third. */
void rs_claims_begin_rank(struct rs_claims *claims, const struct rs_rank *rank,
                          struct rs_cpus node);
void rs_claims_add_thread(struct rs_claims *claims, const struct rs_placed_thread *thread,
                          struct rs_cpus node, double wall_time);
void rs_claims_end_rank(struct rs_claims *claims, const struct rs_rank *rank, struct rs_cpus node);

/* Works out, node by node, who is short of cores. */
void rs_claims_settle(struct rs_claims *claims);

void rs_claims_free(struct rs_claims *claims);

/* From `end` on: one for every position. */
const struct rs_tenant *rs_placement_tenants(const struct rs_job *job);

#endif

#include "output/stages/placement/nodes.h"

#include "base/command/memory.h"

#include <stdlib.h>

struct cpu_row {
    int32_t topology, cpu, core, package, numa;
};

static const struct rs_column host_columns[] = {
    RS_TEXT_COLUMN(struct rs_host, host, "the node's name"),
    RS_COLUMN(struct rs_host, ranks, "", "how many ranks ran on it"),
    RS_COLUMN(struct rs_host, topology, "", "a row of topologies; -1 if unknown"),
};

static const struct rs_column topology_columns[] = {
    RS_COLUMN(struct rs_topology, topology, "", "its number"),
    RS_TEXT_COLUMN(struct rs_topology, model, "the processor's name"),
    RS_COLUMN(struct rs_topology, cores, "", "physical cores of the whole node"),
    RS_COLUMN(struct rs_topology, packages, "", "sockets"),
    RS_COLUMN(struct rs_topology, numa_nodes, "", "NUMA nodes that have cores"),
    RS_TEXT_COLUMN(struct rs_topology, xml, "hwloc's XML of one such node, for lstopo --input"),
};

static const struct rs_column cpu_columns[] = {
    RS_COLUMN(struct cpu_row, topology, "", "a row of topologies"),
    RS_COLUMN(struct cpu_row, cpu, "", "the operating system's number"),
    RS_COLUMN(struct cpu_row, core, "", "hwloc's logical index"),
    RS_COLUMN(struct cpu_row, package, "", "hwloc's logical index"),
    RS_COLUMN(struct cpu_row, numa, "", "hwloc's logical index"),
};

/* What makes two nodes alike. */
struct shape {
    rs_text model;
    struct rs_cpu cpus[];
};

static const struct rs_cpus_block *cpus_block(const struct rs_rank *rank)
{
    return rs_view_next(rank->view, NULL, RS_BLOCK_CPUS, sizeof(struct rs_cpus_block));
}

struct rs_cpus rs_cpus_of_rank(const struct rs_rank *rank)
{
    const struct rs_cpus_block *block = cpus_block(rank);
    size_t count = block ? RS_BLOCK_ITEMS(block, cpus) : 0;
    return count && count <= RS_MAX_CPUS ? (struct rs_cpus){block->cpus, count}
                                         : (struct rs_cpus){0};
}

static void count_parts(struct rs_topology *topology)
{
    struct rs_cpuset cores = {0}, packages = {0}, numa_nodes = {0};
    for (int cpu = 0; (size_t)cpu < topology->cpus.count; cpu++) {
        const struct rs_cpu *at = rs_cpu_at(topology->cpus, cpu);
        if (!at)
            continue;
        rs_cpuset_add(&cores, at->core);
        rs_cpuset_add(&packages, at->package);
        rs_cpuset_add(&numa_nodes, at->numa);
    }
    topology->cores = rs_cpuset_count(&cores);
    topology->packages = rs_cpuset_count(&packages);
    topology->numa_nodes = rs_cpuset_count(&numa_nodes);
}

static int32_t add_topology(struct rs_nodes *nodes, const struct rs_rank *rank)
{
    struct rs_cpus cpus = rs_cpus_of_rank(rank);
    if (!cpus.count)
        return -1;
    size_t size = sizeof(struct shape) + cpus.count * sizeof *cpus.items;
    struct shape *shape = rs_allocate(1, size);
    shape->model = rs_intern_format("%.*s", RS_MODEL_LENGTH, cpus_block(rank)->model);
    for (size_t i = 0; i < cpus.count; i++) {
        shape->cpus[i] = cpus.items[i];
        shape->cpus[i].allowed = true;
    }
    nodes->topologies.value_size = sizeof(struct rs_topology);
    uint32_t number = rs_index_add(&nodes->topologies, shape, size);
    free(shape);

    struct rs_topology *topology = (struct rs_topology *)nodes->topologies.values + number;
    if (!topology->cpus.count) {
        const struct shape *kept = rs_index_key(&nodes->topologies, number);
        *topology = (struct rs_topology){
            .topology = (int32_t)number, .model = kept->model, .cpus = {kept->cpus, cpus.count}};
        count_parts(topology);
    }
    return (int32_t)number;
}

uint32_t rs_nodes_add(struct rs_nodes *nodes, const struct rs_rank *rank)
{
    nodes->hosts.value_size = sizeof(struct rs_host);
    uint32_t number = rs_index_add(&nodes->hosts, &rank->host, sizeof rank->host);
    struct rs_host *host = (struct rs_host *)nodes->hosts.values + number;
    host->host = rank->host;
    if (host->ranks++ == 0 || host->topology < 0)
        host->topology = add_topology(nodes, rank);
    if (host->topology < 0)
        return number;

    struct rs_topology *topology = (struct rs_topology *)nodes->topologies.values + host->topology;
    RS_VIEW_EACH (rank->view, RS_BLOCK_TOPOLOGY, struct rs_topology_block, block) {
        if (!topology->xml)
            topology->xml = rs_intern(rs_block_text(&block->block, block->xml));
    }
    return number;
}

const struct rs_host *rs_nodes_host(const struct rs_nodes *nodes, uint32_t host)
{
    return (const struct rs_host *)nodes->hosts.values + host;
}

const struct rs_topology *rs_nodes_topology(const struct rs_nodes *nodes, uint32_t host)
{
    int32_t number = rs_nodes_host(nodes, host)->topology;
    return number < 0 ? NULL : (const struct rs_topology *)nodes->topologies.values + number;
}

void rs_nodes_write(const struct rs_nodes *nodes, struct rs_job *job)
{
    struct rs_table *hosts = RS_JOB_TABLE(job, "hosts", "a node of the job", host_columns);
    for (uint32_t i = 0; i < nodes->hosts.count; i++)
        rs_table_append(hosts, rs_nodes_host(nodes, i));

    struct rs_table *topologies =
        RS_JOB_TABLE(job, "topologies", "a distinct kind of node", topology_columns);
    struct rs_table *cpus = RS_JOB_TABLE(job, "cpus", "a CPU of a kind of node", cpu_columns);
    for (uint32_t i = 0; i < nodes->topologies.count; i++) {
        const struct rs_topology *topology =
            (const struct rs_topology *)nodes->topologies.values + i;
        rs_table_append(topologies, topology);
        for (int cpu = 0; (size_t)cpu < topology->cpus.count; cpu++) {
            const struct rs_cpu *at = rs_cpu_at(topology->cpus, cpu);
            if (at)
                rs_table_append(cpus, &(struct cpu_row){topology->topology, cpu, at->core,
                                                        at->package, at->numa});
        }
    }
}

void rs_nodes_free(struct rs_nodes *nodes)
{
    rs_index_free(&nodes->hosts);
    rs_index_free(&nodes->topologies);
}

#include "output/stages/placement/nodes.h"

#include <zlib.h>

struct host {
    rs_text host;
    int32_t ranks, topology;
    uint64_t shape; /* 0 if unknown */
};

struct cpu_row {
    uint64_t shape;
    int32_t cpu, topology, core, package, numa;
};

static const struct rs_field host_fields[] = {RS_TEXT_FIELD(struct host, host, KEY),
                                              RS_FIELD(struct host, ranks, SUM),
                                              RS_FIELD(struct host, shape, OR)};
static const struct rs_field topology_fields[] = {RS_FIELD(struct rs_topology, shape, KEY),
                                                  RS_TEXT_FIELD(struct rs_topology, model, FIRST),
                                                  RS_TEXT_FIELD(struct rs_topology, xml, LEAST)};
static const struct rs_field cpu_fields[] = {RS_FIELD(struct cpu_row, shape, KEY),
                                             RS_FIELD(struct cpu_row, cpu, KEY)};

static const struct rs_column host_columns[] = {
    RS_TEXT_COLUMN(struct host, host, "the node's name"),
    RS_COLUMN(struct host, ranks, "", "how many ranks ran on it"),
    RS_COLUMN(struct host, topology, "", "a row of topologies; -1 if unknown"),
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

void rs_nodes_begin(struct rs_nodes *nodes, struct rs_job *job)
{
    nodes->hosts = RS_JOB_TOTALS(job, struct host, host_fields, RS_FOR_END);
    nodes->topologies = RS_JOB_TOTALS(job, struct rs_topology, topology_fields, RS_FOR_END);
    nodes->cpus = RS_JOB_TOTALS(job, struct cpu_row, cpu_fields, RS_FOR_END);
}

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

/* Without `allowed`, which is the rank's. */
static uint64_t shape_of(rs_text model, struct rs_cpus cpus)
{
    const Bytef *name = (const Bytef *)rs_string(model);
    uLong high = adler32_z(1, name, strlen(rs_string(model))), low = high;
    for (size_t i = 0; i < cpus.count; i++) {
        high = adler32_z(high, (const Bytef *)&cpus.items[i], offsetof(struct rs_cpu, allowed));
        low = crc32_z(low, (const Bytef *)&cpus.items[i], offsetof(struct rs_cpu, allowed));
    }
    return (uint64_t)high << 32 | low | 1;
}

static uint64_t add_topology(struct rs_nodes *nodes, const struct rs_rank *rank,
                             struct rs_cpus cpus)
{
    rs_text model = rs_intern_format("%.*s", RS_MODEL_LENGTH, cpus_block(rank)->model);
    uint64_t shape = shape_of(model, cpus);
    struct rs_cpuset cores = {0}, packages = {0}, numa_nodes = {0};
    for (int cpu = 0; (size_t)cpu < cpus.count; cpu++) {
        const struct rs_cpu *at = rs_cpu_at(cpus, cpu);
        if (!at)
            continue;
        rs_cpuset_add(&cores, at->core);
        rs_cpuset_add(&packages, at->package);
        rs_cpuset_add(&numa_nodes, at->numa);
        rs_totals_add(nodes->cpus, rank->rank,
                      &(struct cpu_row){shape, cpu, 0, at->core, at->package, at->numa});
    }
    rs_totals_add(nodes->topologies, rank->rank,
                  &(struct rs_topology){shape, 0, (int32_t)cpus.count, rs_cpuset_count(&cores),
                                        rs_cpuset_count(&packages), rs_cpuset_count(&numa_nodes),
                                        model, 0});
    return shape;
}

void rs_nodes_add(struct rs_nodes *nodes, const struct rs_rank *rank)
{
    rs_totals_add(nodes->hosts, rank->rank, &(struct host){.host = rank->host, .ranks = 1});
    struct host *host = rs_totals_find(nodes->hosts, &rank->host);
    struct rs_cpus cpus = rs_cpus_of_rank(rank);
    if (!host->shape && cpus.count)
        host->shape = add_topology(nodes, rank, cpus);
    const struct rs_topology_block *block =
        rs_view_next(rank->view, NULL, RS_BLOCK_TOPOLOGY, sizeof *block);
    if (block && host->shape)
        rs_totals_add(
            nodes->topologies, rank->rank,
            &(struct rs_topology){.shape = host->shape,
                                  .xml = rs_intern(rs_block_text(&block->block, block->xml))});
}

const struct rs_topology *rs_nodes_topology(const struct rs_nodes *nodes, rs_text host)
{
    const struct host *found = rs_totals_find(nodes->hosts, &host);
    return found ? rs_totals_find(nodes->topologies, &found->shape) : NULL;
}

struct rs_cpus rs_nodes_cpus(const struct rs_nodes *nodes, const struct rs_topology *topology,
                             struct rs_cpu *room)
{
    for (int32_t cpu = 0; cpu < topology->cpus; cpu++) {
        const struct cpu_row *row =
            rs_totals_find(nodes->cpus, &(struct cpu_row){.shape = topology->shape, .cpu = cpu});
        room[cpu] = row ? (struct rs_cpu){(int16_t)row->core, (int16_t)row->package,
                                          (int16_t)row->numa, true}
                        : (struct rs_cpu){-1, -1, -1, false};
    }
    return (struct rs_cpus){room, (size_t)topology->cpus};
}

static int32_t number_of(const struct rs_nodes *nodes, uint64_t shape)
{
    const struct rs_topology *topology = rs_totals_find(nodes->topologies, &shape);
    return topology ? (int32_t)(topology - (struct rs_topology *)nodes->topologies->items) : -1;
}

void rs_nodes_write(const struct rs_nodes *nodes, struct rs_job *job)
{
    struct rs_table *table = RS_JOB_TABLE(job, "hosts", "a node of the job", host_columns);
    RS_EACH (nodes->hosts, struct host, host) {
        host->topology = number_of(nodes, host->shape);
        rs_table_append(table, host);
    }
    table = RS_JOB_TABLE(job, "topologies", "a distinct kind of node", topology_columns);
    RS_EACH (nodes->topologies, struct rs_topology, topology) {
        topology->topology = number_of(nodes, topology->shape);
        rs_table_append(table, topology);
    }
    table = RS_JOB_TABLE(job, "cpus", "a CPU of a kind of node", cpu_columns);
    RS_EACH (nodes->cpus, struct cpu_row, cpu) {
        cpu->topology = number_of(nodes, cpu->shape);
        rs_table_append(table, cpu);
    }
}

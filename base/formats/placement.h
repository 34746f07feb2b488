/* Placement's blocks in the record (see base/formats/record.h). The fact "launcher" is srun,
 * openmpi or hydra, where one of those started the process. */
#ifndef RS_BASE_FORMATS_PLACEMENT_H
#define RS_BASE_FORMATS_PLACEMENT_H

#include "base/formats/record.h"

enum {
    RS_BLOCK_CPUS = RS_KINDS_OF('P'),
    RS_BLOCK_TOPOLOGY,
    RS_BLOCK_PLACE,
};

enum { RS_MODEL_LENGTH = 64 };

/* hwloc's logical indexes on the whole node; all -1 for a CPU that is absent or offline. */
struct rs_cpu {
    int16_t core, package, numa;
    int16_t allowed; /* by the cgroup of the process that loaded the topology */
};

/* The node's CPUs, by the operating system's number. Every rank has it. */
struct rs_cpus_block {
    struct rs_block block;
    char model[RS_MODEL_LENGTH];
    struct rs_cpu cpus[];
};

/* hwloc's XML. Only the rank that loaded the topology has it. */
struct rs_topology_block {
    struct rs_block block;
    char xml[];
};

enum rs_usage {
    RS_USAGE_USER_NS,
    RS_USAGE_SYSTEM_NS,
    RS_USAGE_MINOR_FAULTS,
    RS_USAGE_MAJOR_FAULTS,
    RS_USAGE_VOLUNTARY_SWITCHES,
    RS_USAGE_FORCED_SWITCHES,
    RS_USAGE_WAIT_NS, /* ready to run, without a CPU */
    RS_USAGE_MIGRATIONS,
    RS_USAGES,
};

enum rs_place_flag {
    RS_PLACE_STALE = 1, /* the thread went on after it was last looked at */
    RS_PLACE_PINNED = 2,
    RS_PLACE_WAIT_UNKNOWN = 4, /* the kernel does not tell these two */
    RS_PLACE_MIGRATIONS_UNKNOWN = 8,
};

struct rs_place_word {
    uint64_t binding, seen;
};

/* Where a thread ran, and what it used since the run began. */
struct rs_place_row {
    struct rs_block block;
    uint32_t flags; /* enum rs_place_flag */
    int32_t cpu;    /* where it was last seen, or -1 */
    uint64_t usage[RS_USAGES];
    struct rs_place_word words[]; /* of its latest binding, and of the CPUs that it was seen on */
};

/* What rankscope-topology sends: this, the CPUs, and the XML with its final zero. */
struct rs_topology_head {
    char model[RS_MODEL_LENGTH];
    uint32_t cpu_count, xml_size;
};

#endif

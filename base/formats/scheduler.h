/* What the kernel gave the threads, as blocks in the record (see base/formats/record.h). */
#ifndef RS_BASE_FORMATS_SCHEDULER_H
#define RS_BASE_FORMATS_SCHEDULER_H

#include "base/formats/record.h"

enum {
    RS_BLOCK_SCHEDULE = RS_KINDS_OF('K'),
    RS_BLOCK_ALLOCATION,
};

/* The two ways of being without a CPU. */
enum rs_absence { RS_ASLEEP, RS_READY, RS_ABSENCES };

/* The threads that had one number, from the header's start_tick on. */
struct rs_schedule_row {
    struct rs_block block;
    uint64_t born;                        /* the living one's first tick; 0 if there is none */
    uint64_t lived;                       /* ticks of those that have ended */
    uint64_t ticks_before[RS_ACTIVITIES]; /* of the thread row's totals, what preceded the run */
    /* Up to the latest look, which in a live process is about a second old at most. */
    uint64_t cpu_ns;
    uint64_t ready_ns;               /* ready to run and without a CPU, in calls as well */
    uint64_t outside_ns;             /* outside all wrapped calls and pauses */
    uint64_t absent_ns[RS_ABSENCES]; /* parts of that: estimates */
};

/* What the process may use, with others of its node. A limit is 0 if it is unknown. */
struct rs_allocation_block {
    struct rs_block block;
    uint64_t memory; /* bytes: the tightest of its cgroups' limits, or else the node's memory */
    uint64_t cgroup; /* a hash of that cgroup's path; 0 for the node */
    uint64_t cpus;   /* that Slurm gave the job on this node */
};

#endif

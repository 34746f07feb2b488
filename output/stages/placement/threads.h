/* A thread's row in the record, as a row of the table threads. */
#ifndef RS_OUTPUT_STAGES_PLACEMENT_THREADS_H
#define RS_OUTPUT_STAGES_PLACEMENT_THREADS_H

#include "base/cores.h"
#include "output/stages/stage.h"

struct rs_placed_thread {
    int32_t rank, thread;
    rs_text cpuset;
    int32_t cpu, core, package, numa;
    int8_t moved, pinned;
    int64_t migrations;
    double user_time, system_time, cpu_wait_time;
    int64_t minor_faults, major_faults, voluntary_switches, forced_switches;
    rs_text quality;

    /* No columns. */
    struct rs_cpuset binding, seen;
};

struct rs_table *rs_threads_table(struct rs_job *job);

void rs_thread_read(struct rs_placed_thread *thread, const struct rs_rank *rank,
                    const struct rs_place_row *row, struct rs_cpus node);

/* The indexes that all of a set's CPUs share; -1 for each that they do not. */
struct rs_cpu rs_cpus_in_common(struct rs_cpus node, const struct rs_cpuset *cpus);

/* For later stages: the core of a thread of the current rank; -1 if it moved, or is unknown. */
int32_t rs_placement_core(const struct rs_job *job, uint16_t thread);

/* As in "0-3,8". */
rs_text rs_cpuset_text(const struct rs_cpuset *cpus);

#endif

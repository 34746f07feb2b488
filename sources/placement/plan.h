/* Which cores each rank of a node gets. It is arithmetic alone, and gives every rank that has the
 * same list the same answer. */
#ifndef RS_SOURCES_PLACEMENT_PLAN_H
#define RS_SOURCES_PLACEMENT_PLAN_H

#include "base/cores.h"

struct rs_pin_wish {
    struct rs_cpuset allowed; /* CPUs */
    int32_t threads;          /* at least 1 */
    int32_t order;            /* among the node's ranks */
    int32_t threads_are_a_guess;
};

/* Sets shares[i], which starts empty, to the cores of wishes[i]: at least one for each thread.
 * Ranks that are allowed the same CPUs spread evenly over NUMA nodes, each within one if it fits,
 * and neighbours in the list get neighbouring cores. The first `threads` cores of a share are that
 * rank's alone; the rest are spare. False if the cores do not suffice, or memory does not. */
bool rs_plan_shares(struct rs_cpus node, const struct rs_pin_wish *wishes, size_t count,
                    struct rs_cpuset *shares);

#endif

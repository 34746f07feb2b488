/* What Slurm gave the job, as the environment of its first rank tells. */
#ifndef RS_OUTPUT_STAGES_LOSSES_ALLOCATION_H
#define RS_OUTPUT_STAGES_LOSSES_ALLOCATION_H

#include "output/read/strings.h"
#include "output/read/view.h"

struct rs_allocated_node {
    rs_text name;   /* empty if it is unknown */
    int32_t cpus;   /* as Slurm counts them, usually hardware threads */
    int64_t memory; /* bytes; -1 if it is unknown */
};

struct rs_allocation {
    struct rs_allocated_node *items; /* to be freed */
    size_t count;                    /* 0 outside Slurm, or if its variables make no sense */
};

struct rs_allocation rs_allocation_of(const struct rs_view *first);

#endif

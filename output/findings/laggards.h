/* Finds the sets of ranks that do more work than the others of their role, and so hold them up. */
#ifndef RS_OUTPUT_FINDINGS_LAGGARDS_H
#define RS_OUTPUT_FINDINGS_LAGGARDS_H

#include "output/findings/evidence.h"

enum { RS_LAGGARD_LIMIT = 24 };

/* One set of ranks, with all the tasks in which about the same ranks lag. */
struct rs_laggards {
    bool *members; /* by position */
    size_t count;
    size_t peers;       /* the ranks of their role, with themselves */
    double others_work; /* all of it, on the mean peer that is no member */
    double cost;        /* what even shares would save */
    double extra;       /* the slowest rank's seconds above the others', in those tasks */
    bool serial;        /* one rank works while the others have nothing to do */
    size_t tasks;

    /* Of the costliest task. Where no task stands out, it is NULL and they are of all work. */
    const struct rs_work_part *task;
    double task_cost;
    uint32_t slowest;    /* a position */
    double most, others; /* the slowest rank's seconds, and the mean of non-members' */
    bool others_alike;   /* no non-member comes near */
};

/* Fills `found` and returns how many there are. The caller frees each one's members. */
size_t rs_laggards_find(const struct rs_job *job, size_t role,
                        struct rs_laggards found[RS_LAGGARD_LIMIT]);

#endif

/* Roles: groups of ranks that run different code, such as a coupled model's parts or a manager. */
#ifndef RS_OUTPUT_STAGES_ROLES_ROLES_H
#define RS_OUTPUT_STAGES_ROLES_ROLES_H

#include "base/command/ranges.h"
#include "output/stages/stage.h"

enum { RS_ROLE_LIMIT = 16 }; /* a job with more has tasks, not roles */

struct rs_role {
    rs_text name;     /* for sentences */
    rs_text function; /* that marks it, as the table `code` names it; may be empty */
    struct rs_ranges ranks;
    double work, most_work; /* the mean rank's seconds, with MPI's file calls; and the busiest's */
    bool serves;            /* it only answers another role's messages */
};

struct rs_roles {
    struct rs_role items[RS_ROLE_LIMIT]; /* in the order of their first ranks */
    size_t count;                        /* 1 if all ranks are alike, or stacks were not sampled */
    uint8_t *of;                         /* by position */
};

/* From `end` on. */
const struct rs_roles *rs_roles(const struct rs_job *job);

#endif

/* Tells runs apart: which records are of one world. */
#ifndef RS_OUTPUT_COMMANDS_COLLECT_RUNS_H
#define RS_OUTPUT_COMMANDS_COLLECT_RUNS_H

#include "output/commands/collect/inventory.h"

#include <stdio.h>

struct rs_run {
    rs_text name;             /* unique among the runs */
    struct rs_found *records; /* in order of rank; a rank's copies follow it */
    size_t count;
    int32_t world_size, ranks; /* the second counts those that have a record */
    int64_t start_ns;
    bool alive; /* any of its processes is */
};

struct rs_runs {
    struct rs_run *items; /* oldest first */
    size_t count;
};

/* Reorders the inventory, which the runs point into. Release them with free(runs.items). */
struct rs_runs rs_runs_group(struct rs_inventory *inventory);

/* Keeps the runs that `wanted` names: "last", a whole name, or else the start of names. */
void rs_runs_select(struct rs_runs *runs, const char *wanted);

/* Such as "running" or "killed". */
const char *rs_run_state(const struct rs_run *run);

/* Whether every rank has a record that was not refused. */
bool rs_run_is_whole(const struct rs_run *run);

void rs_runs_list(const struct rs_runs *runs, FILE *out);

#endif

/* The records that lie in spools and bundles. Only their headings are kept in memory. */
#ifndef RS_OUTPUT_COMMANDS_COLLECT_INVENTORY_H
#define RS_OUTPUT_COMMANDS_COLLECT_INVENTORY_H

#include "base/command/arguments.h"
#include "output/read/strings.h"
#include "output/read/view.h"

#include <sys/types.h>

#define RS_BUNDLE_SUFFIX ".rsbundle" /* see bundle.h */

enum rs_record_origin {
    RS_ORIGIN_SPOOL,    /* a file of its own */
    RS_ORIGIN_BUNDLE,   /* part of a bundle, whose other records are of the same run */
    RS_ORIGIN_DAMAGED,  /* part of a bundle that also holds something unreadable */
    RS_ORIGIN_GATHERED, /* a copy of a record on another node */
};

struct rs_found {
    const char *path;
    off_t offset;
    size_t length;
    enum rs_record_origin origin;
    bool alive;
    bool refused; /* the merge left it out, so it must not be deleted */
    int32_t rank, world_size, pid;
    enum rs_record_state state;
    int64_t start_ns;
    double seconds;                   /* from the start to the last sign of life */
    rs_text run, host, program, step; /* the last is Slurm's, or empty */
    /* Set by rs_runs_group. */
    size_t group;
    bool is_copy; /* a fresher entry stands for the same process */
};

struct rs_inventory {
    /* Set by the caller. */
    const char *job;        /* only records of this Slurm job, such as 12 or 10_2; may be NULL */
    bool quiet;             /* skip bad files without naming them */
    bool remove_unreadable; /* delete bad files of ours that no process holds */

    struct rs_found *items;
    size_t count, capacity;
    size_t skipped;
    struct rs_arguments paths;
};

/* Adds the records of a directory, or of one file. What is not a sound record of ours is skipped
 * and named on stderr. False, with errno, if the path cannot be read. */
bool rs_inventory_scan(struct rs_inventory *inventory, const char *path);

/* Adds one record that is in memory, and lies where `place` tells (path to alive). Returns NULL,
 * or why it is not sound. */
const char *rs_inventory_add(struct rs_inventory *inventory, const struct rs_found *place,
                             const void *data);

/* Empties it, keeping what the caller set. */
void rs_inventory_clear(struct rs_inventory *inventory);

struct rs_loaded {
    struct rs_view view;
    void *data;
};

/* Reads a record as it is now. False, with nothing to free, if it has gone or changed into
 * another; a record that has become unsound is also named on stderr. */
bool rs_found_load(const struct rs_found *found, struct rs_loaded *loaded);
void rs_loaded_free(struct rs_loaded *loaded);

#endif

/* What can be done with one run's records. */
#ifndef RS_OUTPUT_COMMANDS_COLLECT_PROFILE_H
#define RS_OUTPUT_COMMANDS_COLLECT_PROFILE_H

#include "output/commands/collect/runs.h"
#include "output/merge/merge.h"

/* Writes the profile and prints the summary; of a live run, as a snapshot. True once the file is
 * safe. Records that are not in it are marked as refused. */
bool rs_run_write(struct rs_run *run, struct rs_merge_options options);

/* Prints the ranks, grouped by where they are. */
void rs_run_print_positions(const struct rs_run *run, FILE *out);

/* Deletes an ended run's files on this node, but not those that hold a refused record. */
void rs_run_remove(const struct rs_run *run);

/* Deletes the markers of all runs, even those that left no record. */
void rs_spool_remove_markers(const char *spool);

#endif

/* A merge by several processes of one machine, which stand for the nodes. */
#ifndef RS_OUTPUT_MERGE_WORKERS_H
#define RS_OUTPUT_MERGE_WORKERS_H

#include "output/merge/merge.h"

/* Adds a worker's records, as rs_merge_begin requires. Worker 0 is the root and the caller's own
 * process; the others are forks of it. */
typedef void rs_feed(struct rs_merge *merge, size_t worker, size_t workers, void *context);

/* Returns what rs_merge_end does. If a worker fails, the caller's process does it all again alone.
 * `fanout` is at most RS_TREE_FANOUT. */
char *rs_merge_with_workers(const struct rs_merge_options *options, size_t workers, size_t fanout,
                            rs_feed *feed, void *context);

#endif

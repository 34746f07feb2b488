/* Turns the records of one world into its HDF5 file and summary. Each node of a tree runs a merge
 * on its own ranks, holding one record at a time, and the root's writes the file. Trouble is
 * printed on stderr, after "rankscope: ". Beginning a merge ignores SIGXFSZ and SIGPIPE, so that
 * they become errors. */
#ifndef RS_OUTPUT_MERGE_MERGE_H
#define RS_OUTPUT_MERGE_MERGE_H

#include "output/merge/options.h"
#include "output/read/view.h"
#include "output/reduce/link.h"

struct rs_merge;

/* `link` is NULL for the only node. The root must get the lowest rank, and each host's ranks must
 * go to one node. */
struct rs_merge *rs_merge_begin(const struct rs_merge_options *options, struct rs_link *link);

/* Adds a record; ranks must rise, and may have gaps. `alive` tells whether its process still runs.
 * Returns NULL, or why this record was left out. */
const char *rs_merge_add(struct rs_merge *merge, const struct rs_view *view, bool alive);

/* Collective. Finishes the file, prints the summary and frees the merge. On the root, returns the
 * file's path, to be freed, once it is safely on disk. Otherwise it returns NULL, and a root leaves
 * no file. If the link is then broken, some node has failed, and the root has printed nothing. */
char *rs_merge_end(struct rs_merge *merge);

#endif

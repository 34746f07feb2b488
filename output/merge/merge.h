/* Turns the records of one world into its HDF5 file and summary, holding one record at a time.
 * Trouble is printed on stderr, after "rankscope: ". Beginning a merge ignores SIGXFSZ and SIGPIPE,
 * so that they become errors. */
#ifndef RS_OUTPUT_MERGE_MERGE_H
#define RS_OUTPUT_MERGE_MERGE_H

#include "output/merge/options.h"
#include "output/read/view.h"

struct rs_merge;

struct rs_merge *rs_merge_begin(const struct rs_merge_options *options);

/* Adds a record; ranks must rise, and may have gaps. `alive` tells whether its process still runs.
 * Returns NULL, or why this record was left out. */
const char *rs_merge_add(struct rs_merge *merge, const struct rs_view *view, bool alive);

/* Finishes the file, prints the summary and frees the merge. Returns the file's path, to be freed,
 * once it is safely on disk; NULL, with no file left behind, on failure or without any record. */
char *rs_merge_end(struct rs_merge *merge);

/* Frees the merge, leaving no file and printing nothing. */
void rs_merge_abandon(struct rs_merge *merge);

#endif

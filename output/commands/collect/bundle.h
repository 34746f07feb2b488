/* A bundle is one file for the records that a run left on one node, so that a shared file system
 * gets a file a node rather than a file a rank. It repeats: a uint64_t length, a packed record. */
#ifndef RS_OUTPUT_COMMANDS_COLLECT_BUNDLE_H
#define RS_OUTPUT_COMMANDS_COLLECT_BUNDLE_H

#include "output/commands/collect/runs.h"

/* A packed copy of the record, to be freed. A brief one only serves to tell where the rank is. */
void *rs_pack(const struct rs_view *view, bool brief, size_t *length);

/* Writes the run's records to `temporary` and renames that to `path`, replacing both. True once
 * they are safely on disk; false, with errno and no new file, otherwise. Records that could not be
 * read are marked as refused. */
bool rs_bundle_write(struct rs_run *run, const char *path, const char *temporary);

#endif

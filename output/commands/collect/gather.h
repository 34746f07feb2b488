/* Reaches the spools of other nodes, by having a launcher start rankscope-node on each:
 *
 *     rankscope-node send|glance JOB SPOOL...   sends the records, whole or brief (bundle.h)
 *     rankscope-node clean JOB SPOOL...         as glance, and deletes what is unreadable
 *     rankscope-node remove JOB SPOOL... runs IDENTITY/FIRST_START/LAST_START...
 *
 * JOB is as in struct rs_inventory, or "any". Spools are absolute. No word is one that a launcher
 * might take for its own. */
#ifndef RS_OUTPUT_COMMANDS_COLLECT_GATHER_H
#define RS_OUTPUT_COMMANDS_COLLECT_GATHER_H

#include "output/commands/collect/runs.h"

/* The kinds of frames.h's messages. */
enum { RS_SENT_LIVE = 'L', RS_SENT_ENDED = 'E', RS_SENT_ALL = 'Z' };

struct rs_gather {
    const char *launcher; /* the start of a shell command */
    const char *const *spools;
    FILE *copies; /* starts as NULL */
};

/* Adds the nodes' records to the inventory; the copies of an earlier call are lost. False, having
 * said why, if the launcher failed or a record was lost on the way. What did arrive is added. */
bool rs_gather(struct rs_gather *gather, bool brief, struct rs_inventory *inventory);

/* Deletes these runs' records on the nodes; never a live one. False, having said why, on failure.
 */
bool rs_gather_remove(const struct rs_gather *gather, const struct rs_runs *runs);

#endif

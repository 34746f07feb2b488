/* The view of where ranks are, kept up to date. */
#ifndef RS_OUTPUT_COMMANDS_COLLECT_WATCH_H
#define RS_OUTPUT_COMMANDS_COLLECT_WATCH_H

#include "output/commands/collect/search.h"

/* Shows the live runs until they have ended, waiting for one if there is none yet. A terminal is
 * redrawn; any other output gets one view after another. Returns an exit status. */
int rs_watch(struct rs_search *search);

#endif

/* Our library's place in LD_PRELOAD, and its way to the ranks of a launcher. */
#ifndef RS_BATCH_PRELOAD_H
#define RS_BATCH_PRELOAD_H

#include "base/command/arguments.h"

#include <stdbool.h>

/* Takes every build of our library out of LD_PRELOAD. True if there was one. */
bool rs_preload_remove(void);

/* Puts the library under `prefix` where ours was removed from, or else after those that are
 * preloaded already. Returns NULL, or why it cannot, to be freed. */
char *rs_preload_add(const char *prefix);

/* Copies a command. Open MPI's launcher is told to pass our variables on to other nodes, which
 * every other launcher does unasked. */
void rs_preload_forward(const char *const command[], struct rs_arguments *forwarding);

#endif

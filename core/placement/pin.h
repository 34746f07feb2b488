/* RANKSCOPE_PIN=core. Before MPI_Init, each rank writes what it is allowed and needs to a file of
 * the node. After it, each reads the file and works out the same plan. Not thread-safe. */
#ifndef RS_CORE_PLACEMENT_PIN_H
#define RS_CORE_PLACEMENT_PIN_H

#include "core/placement/cpuset.h"

#include <sys/types.h>

void rs_pin_announce(void);

/* Finds the rank's cores. False, after a warning if one is due, if things are to be left alone. */
bool rs_pin_decide(void);

/* Binds a thread to a free core of the rank's, if possible the `preferred`-th, and returns it.
 * Returns -1 if the program has bound the thread itself, or no core is left. */
int rs_pin_thread(pid_t tid, int preferred);

void rs_pin_release(int core);

/* Binds a thread again if its runtime has since given it back the rank's whole binding, as LLVM's
 * OpenMP does when a thread starts. Returns whether it had to. */
bool rs_pin_restore(pid_t tid, int core);

/* Undoes the binding that a thread which is not the program's inherited from a pinned one. */
void rs_pin_undo(pid_t tid);

#endif

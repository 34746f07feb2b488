/* RANKSCOPE_PIN=core. Before MPI_Init, each rank writes what it is allowed and needs to a file of
 * the node. After it, each reads the file and works out the same plan. Not thread-safe. */
#ifndef RS_SOURCES_PLACEMENT_PIN_H
#define RS_SOURCES_PLACEMENT_PIN_H

#include "base/cpuset.h"

#include <sys/types.h>

void rs_pin_announce(void);

/* Finds the rank's cores. False, after a warning if one is due, if things are to be left alone. */
bool rs_pin_decide(void);

/* Binds a thread to a free core of the rank's, if possible the `preferred`-th, and returns it.
 * Returns -1 if the program has bound the thread itself, or no core is left. RS_PIN_GIVEN_UP
 * asks the caller to undo the binding of every thread, this one too. */
enum { RS_PIN_GIVEN_UP = -2 };
int rs_pin_thread(pid_t tid, int preferred);

void rs_pin_release(int core);

/* Binds a thread again if its runtime has since given it back the rank's whole binding, as LLVM's
 * OpenMP does when a thread starts. Returns whether it had to. */
bool rs_pin_restore(pid_t tid, int core);

/* Undoes a binding that we gave a thread, or that it inherited from one that we pinned. */
void rs_pin_undo(pid_t tid);

#endif

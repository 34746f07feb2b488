/* The heirs of a process: its forked descendants that have neither ended nor started another
 * program. One of them may yet become the rank. */
#ifndef RS_RUNTIME_HEIRS_H
#define RS_RUNTIME_HEIRS_H

#include <stdbool.h>

/* Call this before a fork. */
void rs_heirs_watch(void);

/* False if it cannot be told, and in the heirs themselves. */
bool rs_heirs_remain(void);

#endif

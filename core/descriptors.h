/* The process's descriptors are the program's: it may close any, and open others in their place. */
#ifndef RS_CORE_DESCRIPTORS_H
#define RS_CORE_DESCRIPTORS_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

/* Whether descriptor 1 or 2 is still what the process was started with. */
bool rs_is_jobs_output(int descriptor);

/* write, which does not raise SIGPIPE or SIGXFSZ. Returns whether all was written. */
bool rs_write_without_signals(int descriptor, const void *data, size_t length)
    RS_SHARED(write_without_signals);

/* Moves a descriptor of ours, close-on-exec, out of 0 to 2. Returns it, or -1 after closing it. */
int rs_descriptor_above_stdio(int descriptor);

/* Gives the calling thread a table of its own, with only the descriptors below `first`. What it
 * opens then takes no number from the program. False if the system forbids it. Allocates nothing.
 */
bool rs_descriptors_detach(int first);

/* Closes the calling thread's descriptors from `first` on. Allocates nothing. */
void rs_descriptors_close_from(int first);

#endif

/* The code of the wrappers that mark themselves so that a stack shows them (RS_WRAPPER). */
#ifndef RS_CORE_WRAPPERS_H
#define RS_CORE_WRAPPERS_H

#include <stdbool.h>

/* Also works where the library is linked into the program. Safe in a signal handler. */
bool rs_is_in_wrapper(const void *return_address);

#endif

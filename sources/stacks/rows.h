/* Unwind rows by address, with a cache. For one thread at a time. */
#ifndef RS_SOURCES_STACKS_ROWS_H
#define RS_SOURCES_STACKS_ROWS_H

#include "sources/stacks/objects.h"

/* Valid until the next call. NULL if rs_object_at finds no code there. */
const struct rs_unwind_row *rs_row_at(uintptr_t address, bool should_be_code);

#endif

/* Finding a frame's caller where the unwind tables, or the copy of the stack, do not reach. Each
 * checks a return address against the code before it. For one thread at a time. */
#ifndef RS_SOURCES_STACKS_GUESS_H
#define RS_SOURCES_STACKS_GUESS_H

#include "sources/stacks/cursor.h"

/* Notes a step that is certain, from a frame of `function`. */
void rs_guess_learn(struct rs_address_range function, const struct rs_cursor *caller);

/* For a late step (cursor.h), whose slot the thread may have used again since. Keeps a caller that
 * leads to the function, or else puts in the one that it last had at that depth. False if there is
 * neither. */
bool rs_guess_confirm(struct rs_address_range function, struct rs_cursor *caller);

/* Searches the stack for the caller of a frame that no row leads out of. `function` is zeros for
 * code that has no entry. Further frames of such code are passed over. */
bool rs_guess_search(const struct rs_cursor *cursor, struct rs_address_range function,
                     struct rs_cursor *caller);

#endif

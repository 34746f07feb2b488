/* The frames and counts in the record (base/formats/stacks.h). For one thread at a time. */
#ifndef RS_SOURCES_STACKS_TREE_H
#define RS_SOURCES_STACKS_TREE_H

#include "core/record.h"
#include "sources/stacks/unwind.h"

enum {
    RS_MOST_FRAMES = 24000,
    RS_MOST_STACK_COUNTS = 12000,
    RS_TREE_BYTES = 768 << 10, /* that those take in the record */
};

/* Adds `sample`, a count that lacks only its frame, under a stack. As the tree fills, new stacks
 * lose their line, then their callers, their function, and last their region and call. False if
 * not even that had room. */
bool rs_tree_add(const struct rs_unwound_stack *stack, struct rs_stack_count sample,
                 enum rs_room room);

#endif

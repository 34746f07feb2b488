/* A hash index of numbers that stand for items stored elsewhere, in 8 bytes each. It starts as
 * zeros. For one thread at a time. */
#ifndef RS_SOURCES_STACKS_INDEX_H
#define RS_SOURCES_STACKS_INDEX_H

#include <stdbool.h>
#include <stdint.h>

struct rs_stack_index {
    struct rs_index_entry {
        uint32_t hash, number;
    } * entries;
    uint32_t size, count;
};

/* Gives the numbers that may have this hash, one a call, and then 0. *probes starts as 0. */
uint32_t rs_index_next(const struct rs_stack_index *index, uint64_t hash, uint32_t *probes);

/* For a number other than 0. False without memory. */
bool rs_index_add(struct rs_stack_index *index, uint64_t hash, uint32_t number);

#endif

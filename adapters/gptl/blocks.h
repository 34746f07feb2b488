/* The blocks of this process's record, by id. Any thread may read them. Needs the lock. */
#ifndef RS_GPTL_BLOCKS_H
#define RS_GPTL_BLOCKS_H

#include <stdint.h>

/* NULL for 0, for a block that is not there yet, and if Rankscope is off. */
const void *rs_gptl_block(uint32_t id);

#endif

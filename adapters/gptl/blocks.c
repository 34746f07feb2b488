#include "adapters/gptl/blocks.h"

#include "adapters/gptl/list.h"
#include "core/record.h"

static struct rs_list blocks;
static size_t offset = sizeof(struct rs_record_header);

const void *rs_gptl_block(uint32_t id)
{
    size_t used = rs_record ? __atomic_load_n(&rs_record->used, __ATOMIC_ACQUIRE) : 0;
    while (blocks.count < id && offset < used) {
        struct rs_block *block = (struct rs_block *)((char *)rs_record + offset);
        if (!block->size || !rs_list_append(&blocks, block))
            break;
        offset += block->size;
    }
    return rs_list_get(&blocks, (size_t)id - 1);
}

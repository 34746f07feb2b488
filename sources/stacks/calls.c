#include "sources/stacks/calls.h"

#include "core/map.h"
#include "core/record.h"
#include "sources/stacks/index.h"

/* Both hold blocks' offsets, in units of their alignment. */
static struct rs_stack_index by_id; /* sites and functions */
static struct rs_stack_index by_place;

static const void *block_at(uint32_t number)
{
    return (const char *)rs_record + (size_t)number * RS_BLOCK_ALIGNMENT;
}

static const void *block_with_id(uint32_t id)
{
    for (uint32_t probes = 0, number; (number = rs_index_next(&by_id, rs_mix(id), &probes));)
        if (((const struct rs_block *)block_at(number))->id == id)
            return block_at(number);
    return NULL;
}

/* The module is left out: the loader and the kernel may know its file by different paths. */
static uint64_t hash_of(uint64_t address, uint16_t thread, uint32_t region)
{
    return rs_mix(address + rs_mix((uint64_t)region << 16 | thread));
}

void rs_calls_catch_up(void)
{
    static uint64_t offset = sizeof *rs_record;
    for (uint64_t used = __atomic_load_n(&rs_record->used, __ATOMIC_ACQUIRE); offset < used;) {
        uint32_t number = (uint32_t)(offset / RS_BLOCK_ALIGNMENT);
        const struct rs_block *block = block_at(number);
        offset += block->size;
        if (block->kind == RS_BLOCK_SITE || block->kind == RS_BLOCK_FUNCTION)
            rs_index_add(&by_id, rs_mix(block->id), number);
        if (block->kind != RS_BLOCK_CALL)
            continue;
        const struct rs_call_row *row = block_at(number);
        const struct rs_site_block *site = block_with_id(row->site);
        if (site && site->frame_count)
            rs_index_add(&by_place, hash_of(site->frames[0].address, block->thread, row->region),
                         number);
    }
}

/* How many of a site's frames the stack has, from the innermost on. */
static unsigned agreement(const struct rs_site_block *site, const struct rs_unwound_stack *stack,
                          unsigned depth)
{
    unsigned count = 0;
    while (count < site->frame_count && depth + count < stack->depth &&
           site->frames[count].address == stack->frames[depth + count].frame.address)
        count++;
    return count;
}

struct rs_in_flight rs_call_returning_to(const struct rs_unwound_stack *stack, unsigned depth,
                                         uint16_t thread, uint32_t region)
{
    uint64_t hash = hash_of(stack->frames[depth].frame.address, thread, region);
    const struct rs_call_row *best = NULL;
    unsigned most = 1;
    /* One place may call several functions, through a pointer. The slowest is the likeliest. */
    for (uint32_t probes = 0, number; (number = rs_index_next(&by_place, hash, &probes));) {
        const struct rs_call_row *row = block_at(number);
        unsigned frames = agreement(block_with_id(row->site), stack, depth);
        if (row->block.thread == thread && row->region == region && frames >= most &&
            (!best || frames > most || row->ticks > best->ticks)) {
            best = row;
            most = frames;
        }
    }
    const struct rs_function_block *function = best ? block_with_id(best->function) : NULL;
    if (!function)
        return (struct rs_in_flight){0};
    return (struct rs_in_flight){
        .call = best->block.id, .activity = function->activity, .communicating = true};
}

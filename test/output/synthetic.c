#include "test/output/synthetic.h"

#include "base/command/memory.h"

#include <stdlib.h>
#include <string.h>

enum { ROOM = 64 << 20 };

struct rs_record_header *synthetic_record(int rank, int world_size, uint64_t ticks)
{
    struct rs_record_header *record = rs_checked(malloc(ROOM));
    *record = (struct rs_record_header){
        .version = RS_RECORD_VERSION,
        .state = RS_STATE_FINISHED,
        .used = sizeof *record,
        .flags = RS_RECORD_USES_MPI,
        .pid = 1000 + rank,
        .rank = rank,
        .world_size = world_size,
        .ticks_per_second = SYNTHETIC_SECOND,
        .start_unix_ns = INT64_C(1700000000) * (int64_t)SYNTHETIC_SECOND,
        .start_tick = SYNTHETIC_START,
        .end_tick = SYNTHETIC_START + ticks,
        .alive_tick = SYNTHETIC_START + ticks,
        .max_rss = 100000000,
        .run = "synthetic",
        .host = "node0",
    };
    memcpy(record->magic, RS_RECORD_MAGIC, sizeof record->magic);
    synthetic_thread(record, 0);
    synthetic_fact(record, "program", "app");
    synthetic_fact(record, "command", "./app");
    return record;
}

void *synthetic_block(struct rs_record_header *record, unsigned kind, unsigned thread, size_t size)
{
    size_t padded = (size + RS_BLOCK_ALIGNMENT - 1) / RS_BLOCK_ALIGNMENT * RS_BLOCK_ALIGNMENT;
    if (record->used + padded > ROOM)
        abort();
    struct rs_block *block = memset((char *)record + record->used, 0, padded);
    /* A word that readers ignore counts the blocks. */
    *block = (struct rs_block){(uint32_t)padded, (uint32_t)size, (uint32_t)++record->reserved[0],
                               (uint16_t)kind, (uint16_t)thread};
    record->used += padded;
    return block;
}

void *synthetic_text(struct rs_record_header *record, unsigned kind, size_t head_size,
                     const char *first, const char *second)
{
    size_t first_size = strlen(first) + 1, second_size = second ? strlen(second) + 1 : 0;
    char *block = synthetic_block(record, kind, 0, head_size + first_size + second_size);
    memcpy(block + head_size, first, first_size);
    if (second)
        memcpy(block + head_size + first_size, second, second_size);
    return block;
}

void synthetic_fact(struct rs_record_header *record, const char *key, const char *value)
{
    synthetic_text(record, RS_BLOCK_FACT, offsetof(struct rs_fact_block, text), key, value);
}

struct rs_thread_row *synthetic_thread(struct rs_record_header *record, unsigned thread)
{
    for (size_t offset = sizeof *record; offset < record->used;) {
        struct rs_block *block = (void *)((char *)record + offset);
        if (block->kind == RS_BLOCK_THREAD && block->thread == thread)
            return (struct rs_thread_row *)block;
        offset += block->size;
    }
    struct rs_thread_row *row = synthetic_block(record, RS_BLOCK_THREAD, thread, sizeof *row);
    row->alive = row->lives = 1;
    return row;
}

uint32_t synthetic_function(struct rs_record_header *record, const char *name,
                            enum rs_category category)
{
    struct rs_function_block *function = synthetic_text(
        record, RS_BLOCK_FUNCTION, offsetof(struct rs_function_block, name), name, NULL);
    function->category = category;
    function->activity = category == RS_CATEGORY_FILE ? RS_ACTIVITY_IO : RS_ACTIVITY_MPI;
    function->traits = RS_TRAIT_MPI | (strstr(name, "_all") ? RS_TRAIT_COLLECTIVE : 0) |
                       (strstr(name, "Finalize") ? RS_TRAIT_FINALIZES : 0);
    return function->block.id;
}

uint32_t synthetic_site(struct rs_record_header *record, const char *file, uint32_t line)
{
    struct rs_site_block *site =
        synthetic_text(record, RS_BLOCK_SITE, offsetof(struct rs_site_block, frames), file, NULL);
    site->line = line;
    return site->block.id;
}

uint32_t synthetic_name(struct rs_record_header *record, const char *name)
{
    struct rs_block *block =
        synthetic_text(record, RS_BLOCK_NAME, offsetof(struct rs_name_block, text), name, "");
    return block->id;
}

struct rs_region_row *synthetic_region(struct rs_record_header *record, unsigned thread,
                                       uint32_t parent, const char *name, uint64_t count,
                                       uint64_t ticks)
{
    synthetic_thread(record, thread);
    uint32_t name_id = synthetic_name(record, name);
    struct rs_region_row *row = synthetic_block(record, RS_BLOCK_REGION, thread, sizeof *row);
    row->name = name_id;
    row->parent = parent;
    row->count = count;
    row->ticks = ticks;
    row->max = count ? ticks / count : 0;
    row->min = ticks ? row->max : UINT64_MAX;
    return row;
}

struct rs_call_row *synthetic_call(struct rs_record_header *record, unsigned thread,
                                   uint32_t function, uint32_t site, uint32_t region,
                                   uint64_t count, uint64_t ticks)
{
    synthetic_thread(record, thread)->call_ticks += ticks;
    struct rs_call_row *row = synthetic_block(record, RS_BLOCK_CALL, thread, sizeof *row);
    row->function = function;
    row->site = site;
    row->region = region;
    row->count = count;
    row->ticks = ticks;
    row->max = count ? ticks / count : 0;
    row->min = count ? row->max : UINT64_MAX;
    return row;
}

struct rs_pair_row *synthetic_pair(struct rs_record_header *record, int peer, uint64_t messages,
                                   uint64_t bytes)
{
    struct rs_pair_row *row = synthetic_block(record, RS_BLOCK_PAIR, 0, sizeof *row);
    row->peer = peer;
    row->messages = messages;
    row->bytes = bytes;
    return row;
}

struct rs_wait_samples_block *synthetic_samples(struct rs_record_header *record,
                                                const struct rs_call_row *call, size_t count)
{
    struct rs_wait_samples_block *block =
        synthetic_block(record, RS_BLOCK_WAIT_SAMPLES, call->block.thread,
                        sizeof *block + count * sizeof *block->samples);
    block->call = call->block.id;
    block->offered = call->count;
    return block;
}

struct rs_timeline_block *synthetic_timeline(struct rs_record_header *record, unsigned thread,
                                             uint64_t bin_ticks, size_t count)
{
    struct rs_timeline_block *block = synthetic_block(record, RS_BLOCK_TIMELINE, thread,
                                                      sizeof *block + count * sizeof *block->bins);
    block->bin_ticks = bin_ticks;
    return block;
}

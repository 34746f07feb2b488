#include "output/read/view.h"

#include "base/command/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Core stops at RS_REGION_DEPTH_LIMIT; without a bound here, paths could be quadratic in size. */
enum { DEPTH_LIMIT = 300 };

struct rs_view_entry {
    const struct rs_block *block;
    uint32_t next;  /* of the same kind */
    uint32_t depth; /* of a region */
};

static const size_t least_size[RS_BLOCK_KINDS] = {
    [RS_BLOCK_FACT] = offsetof(struct rs_fact_block, text),
    [RS_BLOCK_WARNING] = offsetof(struct rs_warning_block, text),
    [RS_BLOCK_MODULE] = offsetof(struct rs_module_block, path),
    [RS_BLOCK_SITE] = sizeof(struct rs_site_block),
    [RS_BLOCK_NAME] = sizeof(struct rs_name_block),
    [RS_BLOCK_FUNCTION] = offsetof(struct rs_function_block, name),
    [RS_BLOCK_THREAD] = sizeof(struct rs_thread_row),
    [RS_BLOCK_REGION] = sizeof(struct rs_region_row),
    [RS_BLOCK_CALL] = sizeof(struct rs_call_row),
    [RS_BLOCK_SIZES] = sizeof(struct rs_sizes_row),
    [RS_BLOCK_PAIR] = sizeof(struct rs_pair_row),
    [RS_BLOCK_COMM] = sizeof(struct rs_comm_block),
    [RS_BLOCK_COMM_USE] = sizeof(struct rs_comm_use_row),
    [RS_BLOCK_WAIT_SAMPLES] = sizeof(struct rs_wait_samples_block),
    [RS_BLOCK_TIMELINE] = sizeof(struct rs_timeline_block),
    [RS_BLOCK_SCRIPT_FUNCTION] = sizeof(struct rs_script_function_block),
};

const void *rs_view_block(const struct rs_view *view, uint32_t id, unsigned kind, size_t size)
{
    if (id == 0 || id > view->block_count)
        return NULL;
    const struct rs_block *block = view->entries[id].block;
    return block->kind == kind && block->filled >= size ? block : NULL;
}

const void *rs_view_next(const struct rs_view *view, const void *previous, unsigned kind,
                         size_t size)
{
    const struct rs_block *block = previous;
    uint32_t id = block ? view->entries[block->id].next : view->first[kind];
    while (id && view->entries[id].block->filled < size)
        id = view->entries[id].next;
    return id ? view->entries[id].block : NULL;
}

const char *rs_block_text(const struct rs_block *block, const char *text)
{
    size_t offset = (size_t)(text - (const char *)block);
    return offset < block->filled && memchr(text, 0, block->filled - offset) ? text : NULL;
}

const char *rs_block_second_text(const struct rs_block *block, const char *first)
{
    const char *second = rs_block_text(block, first + strlen(first) + 1);
    return second ? second : "";
}

const char *rs_view_fact(const struct rs_view *view, const char *key)
{
    const char *value = NULL;
    RS_VIEW_EACH (view, RS_BLOCK_FACT, struct rs_fact_block, fact) {
        if (strcmp(fact->text, key) == 0)
            value = rs_block_second_text(&fact->block, fact->text);
    }
    return value;
}

/* While the view is being opened, it holds only the blocks before the one that is checked. */
static bool names(const struct rs_view *view, uint32_t id, unsigned kind)
{
    return rs_view_block(view, id, kind, 0) != NULL;
}

static bool may_name(const struct rs_view *view, uint32_t id, unsigned kind)
{
    return id == 0 || names(view, id, kind);
}

bool rs_site_is_scripts(const struct rs_view *view, const struct rs_site_block *site)
{
    return site->frame_count > 1 && names(view, site->frames[1].module, RS_BLOCK_SCRIPT_FUNCTION);
}

static bool site_is_sound(const struct rs_view *view, const struct rs_site_block *site)
{
    if (site->frame_count == 0)
        return rs_block_text(&site->block, (const char *)site->frames);
    if (site->frame_count > RS_MAX_FRAMES || site->frame_count > RS_BLOCK_ITEMS(site, frames))
        return false;
    bool is_scripts = rs_site_is_scripts(view, site);
    for (uint32_t i = 0; i < site->frame_count; i++)
        if (is_scripts && i ? !names(view, site->frames[i].module, RS_BLOCK_SCRIPT_FUNCTION)
                            : !may_name(view, site->frames[i].module, RS_BLOCK_MODULE))
            return false;
    return true;
}

static bool region_is_sound(const struct rs_view *view, const struct rs_region_row *region)
{
    if (!names(view, region->name, RS_BLOCK_NAME) ||
        !may_name(view, region->parent, RS_BLOCK_REGION))
        return false;
    uint32_t depth = view->entries[region->parent].depth + 1;
    view->entries[region->block.id].depth = depth;
    return depth <= DEPTH_LIMIT;
}

/* The block as the type that its kind gives it. */
#define AS(type) ((const struct type *)block)

static bool is_sound(const struct rs_view *view, const struct rs_block *block)
{
    switch (block->kind) {
    case RS_BLOCK_FACT:
        return rs_block_text(block, AS(rs_fact_block)->text);
    case RS_BLOCK_WARNING:
        return rs_block_text(block, AS(rs_warning_block)->text);
    case RS_BLOCK_MODULE:
        return AS(rs_module_block)->build_id_length <= sizeof AS(rs_module_block)->build_id &&
               rs_block_text(block, AS(rs_module_block)->path);
    case RS_BLOCK_SITE:
        return site_is_sound(view, AS(rs_site_block));
    case RS_BLOCK_SCRIPT_FUNCTION:
        return rs_block_text(block, AS(rs_script_function_block)->text);
    case RS_BLOCK_NAME:
        return may_name(view, AS(rs_name_block)->code.module, RS_BLOCK_MODULE) &&
               rs_block_text(block, AS(rs_name_block)->text);
    case RS_BLOCK_FUNCTION:
        return AS(rs_function_block)->activity < RS_ACTIVITIES &&
               AS(rs_function_block)->category < RS_CATEGORIES &&
               rs_block_text(block, AS(rs_function_block)->name);
    case RS_BLOCK_REGION:
        return region_is_sound(view, AS(rs_region_row));
    case RS_BLOCK_CALL:
        return names(view, AS(rs_call_row)->function, RS_BLOCK_FUNCTION) &&
               may_name(view, AS(rs_call_row)->site, RS_BLOCK_SITE) &&
               may_name(view, AS(rs_call_row)->use, RS_BLOCK_COMM_USE) &&
               may_name(view, AS(rs_call_row)->pair, RS_BLOCK_PAIR) &&
               may_name(view, AS(rs_call_row)->region, RS_BLOCK_REGION);
    case RS_BLOCK_SIZES:
        return names(view, AS(rs_sizes_row)->function, RS_BLOCK_FUNCTION);
    case RS_BLOCK_PAIR:
        return AS(rs_pair_row)->kind <= RS_PAIR_RMA;
    case RS_BLOCK_COMM:
        return rs_block_text(block, AS(rs_comm_block)->name);
    case RS_BLOCK_COMM_USE:
        return may_name(view, AS(rs_comm_use_row)->comm, RS_BLOCK_COMM);
    case RS_BLOCK_WAIT_SAMPLES:
        return names(view, AS(rs_wait_samples_block)->call, RS_BLOCK_CALL);
    default:
        return true;
    }
}

static bool fits(const struct rs_block *block, size_t room, uint32_t id)
{
    return room >= sizeof *block && block->size <= room && block->size % RS_BLOCK_ALIGNMENT == 0 &&
           block->filled >= sizeof *block && block->filled <= block->size && block->id == id &&
           block->kind != 0 && block->kind < RS_BLOCK_KINDS &&
           block->filled >= least_size[block->kind];
}

RS_PRINTF(2, 3) static bool refuse(struct rs_view *view, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(view->problem, sizeof view->problem, format, arguments);
    va_end(arguments);
    rs_view_close(view);
    return false;
}

static bool header_is_sound(const struct rs_record_header *header)
{
    return header->used >= sizeof *header && header->state <= RS_STATE_ABORTED &&
           header->rank >= 0 && header->rank < header->world_size &&
           header->world_size <= RS_WORLD_LIMIT && header->ticks_per_second >= 1 &&
           header->ticks_per_second <= 1e15 && memchr(header->run, 0, sizeof header->run) &&
           memchr(header->host, 0, sizeof header->host);
}

static bool index_blocks(struct rs_view *view)
{
    uint32_t last[RS_BLOCK_KINDS] = {0};
    size_t capacity = 0, used = view->header->used;
    for (size_t offset = sizeof *view->header; offset < used;) {
        const struct rs_block *block = (const void *)((const char *)view->header + offset);
        uint32_t id = view->block_count + 1;
        view->entries = rs_reserve(view->entries, &capacity, id + 1, sizeof *view->entries);
        if (!fits(block, used - offset, id) || !is_sound(view, block))
            return refuse(view, "it is corrupt: block %u, at byte %zu, makes no sense", id, offset);
        view->entries[id].block = block;
        if (last[block->kind])
            view->entries[last[block->kind]].next = id;
        else
            view->first[block->kind] = id;
        view->block_count = last[block->kind] = id;
        offset += block->size;
    }
    return true;
}

union sum {
    struct rs_block block;
    struct rs_comm_use_row use;
    struct rs_pair_row pair;
};

/* It moves with the next call. */
static union sum *sum_of(struct rs_view *view, uint32_t id)
{
    union sum *sum = rs_index_at(&view->sums, &id, sizeof id);
    if (!sum->block.id)
        memcpy(sum, view->entries[id].block, least_size[view->entries[id].block->kind]);
    return sum;
}

static void add_calls(struct rs_view *view)
{
    view->sums.value_size = sizeof(union sum);
    RS_VIEW_EACH (view, RS_BLOCK_CALL, struct rs_call_row, row) {
        if (row->use) {
            struct rs_comm_use_row *use = &sum_of(view, row->use)->use;
            use->count += row->count;
            use->ticks += row->ticks;
            use->bytes_sent += row->bytes_sent;
            use->bytes_recv += row->bytes_recv;
        }
        if (row->pair) {
            struct rs_pair_row *pair = &sum_of(view, row->pair)->pair;
            pair->messages += row->count;
            pair->bytes += row->bytes_sent;
        }
    }
    const union sum *sums = view->sums.values;
    for (uint32_t i = 0; i < view->sums.count; i++)
        view->entries[sums[i].block.id].block = &sums[i].block;
}

bool rs_view_open(struct rs_view *view, const void *data, size_t length)
{
    const struct rs_record_header *header = data;
    *view = (struct rs_view){.header = header};
    if (length < sizeof header->magic || memcmp(data, RS_RECORD_MAGIC, sizeof header->magic) != 0)
        return refuse(view, "it is not a Rankscope record");
    if (length < sizeof *header)
        return refuse(view, "it is truncated: %zu bytes do not hold its header", length);
    if (header->version != RS_RECORD_VERSION)
        return refuse(view, "it is a record of version %u, and this Rankscope reads version %d",
                      header->version, RS_RECORD_VERSION);
    if (!header_is_sound(header))
        return refuse(view, "it is corrupt: its header makes no sense");
    if (header->used > length)
        return refuse(view, "it is truncated: %zu of %llu bytes", length,
                      (unsigned long long)header->used);
    if (!index_blocks(view))
        return false;
    add_calls(view);
    return true;
}

void rs_view_close(struct rs_view *view)
{
    rs_index_free(&view->sums);
    free(view->entries);
    view->entries = NULL;
    view->block_count = 0;
}

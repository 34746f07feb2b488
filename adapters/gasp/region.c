#include "adapters/gasp/region.h"

#include "core/slow.h"
#include "core/warn.h"

#include <stdlib.h>
#include <string.h>

const char *rs_gasp_name(const char *name)
{
    if (name && *name)
        return name;
    rs_warn("gasp_no_name", "GASP: an event has no name; it is shown as (unnamed)");
    return "(unnamed)";
}

static const struct rs_name_block *block_of(gasp_context_t context, const char *name,
                                            struct rs_gasp_place place)
{
    uint64_t where = (uintptr_t)place.file * RS_GOLDEN + place.line;
    struct rs_name_block *block = rs_map_get(&context->names, (uintptr_t)name, where);
    if (block && strncmp(block->text, name, RS_NAME_LIMIT) == 0)
        return block;
    block = rs_name_of_source(name, strnlen(name, RS_NAME_LIMIT), place.file, place.line);
    if (!(block->flags & RS_NAME_OTHER))
        rs_map_put(&context->names, (uintptr_t)name, where, block);
    return block;
}

static bool make_room(gasp_context_t context)
{
    if (context->frame_count < context->frame_capacity)
        return true;
    RS_SLOW_PATH(NULL);
    size_t capacity = 2 * context->frame_capacity + 16;
    struct rs_gasp_frame *frames = reallocarray(context->frames, capacity, sizeof *frames);
    if (frames) {
        context->frames = frames;
        context->frame_capacity = capacity;
    }
    return frames;
}

static void start(gasp_context_t context, struct rs_thread *thread, unsigned tag, const char *name,
                  struct rs_gasp_place place, uint64_t now)
{
    if (!make_room(context))
        return;
    const struct rs_name_block *block = context->on ? block_of(context, name, place) : NULL;
    context->frames[context->frame_count++] = (struct rs_gasp_frame){tag, name, block};
    if (block)
        rs_region_enter(thread, rs_region_child(thread, block), now);
}

static bool matches(const struct rs_gasp_frame *frame, unsigned tag, const char *name)
{
    return frame->tag == tag && (frame->name == name || strcmp(frame->name, name) == 0);
}

static void end(gasp_context_t context, struct rs_thread *thread, unsigned tag, const char *name,
                uint64_t now)
{
    size_t depth = context->frame_count;
    while (depth && !matches(&context->frames[depth - 1], tag, name))
        depth--;
    if (!depth) {
        rs_warn("gasp_not_started", "GASP: \"%.100s\" ended while not running", name);
        return;
    }
    if (depth < context->frame_count)
        rs_warn("gasp_crossed",
                "GASP: \"%.100s\" ended while \"%.100s\", started inside it, was running; both end "
                "there",
                name, context->frames[context->frame_count - 1].name);
    while (context->frame_count >= depth) {
        const struct rs_name_block *block = context->frames[--context->frame_count].block;
        if (block)
            rs_region_stop(thread, block, now);
    }
}

void rs_gasp_region(gasp_context_t context, struct rs_thread *thread, unsigned tag, int type,
                    const char *name, struct rs_gasp_place place)
{
    uint64_t now = rs_ticks();
    if (type != GASP_END)
        start(context, thread, tag, name, place, now);
    if (type != GASP_START)
        end(context, thread, tag, name, now);
}

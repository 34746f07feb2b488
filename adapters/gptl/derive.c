#include "adapters/gptl/derive.h"

#include "adapters/gptl/thread.h"
#include "core/record.h"
#include "runtime/runtime.h"

#include <stdlib.h>

/* A call row or region row of the record, from which a timer's figures come. */
struct origin {
    const struct rs_block *block;
    struct rs_thread *core;
    struct rs_gptl_name *name;
    const struct rs_gptl_name *parent;
    int depth;
    bool recursive; /* within a region of the same name, which has its time */
    struct rs_gptl_ticks seen;
    uint64_t seen_bytes;
    struct rs_gptl_timer *timer; /* NULL until there is something to show */
    struct rs_gptl_route *route;
};

struct reading {
    struct rs_gptl_ticks ticks;
    uint64_t bytes;
    bool running, estimated;
};

static struct rs_gptl_list origins;
static uint32_t last_block;

static struct reading read_call(const struct rs_call_row *row)
{
    return (struct reading){
        .ticks = {.count = row->count, .total = row->ticks, .min = row->min, .max = row->max},
        .bytes = row->bytes_sent + row->bytes_recv + row->bytes_recv_elsewhere,
        .estimated = row->flags,
    };
}

static struct reading read_region(const struct rs_region_row *row, bool recursive)
{
    const struct rs_name_block *name = rs_record_block(row->name);
    bool running = row->started;
    uint64_t count = rs_elapsed(running, row->count);
    return (struct reading){
        .ticks = {count, row->ticks, row->min, row->max, .recursions = recursive ? count : 0},
        .running = running,
        .estimated = name->flags & RS_NAME_THROTTLED,
    };
}

static bool give_timer(struct origin *origin)
{
    struct rs_gptl_thread *thread = rs_gptl_thread_of_core(origin->core);
    struct rs_gptl_timer *timer = thread ? rs_gptl_timer_add(thread, origin->name) : NULL;
    origin->route = timer ? rs_gptl_route_add(timer, origin->parent) : NULL;
    origin->timer = origin->route ? timer : NULL;
    return origin->timer;
}

static void credit(struct origin *origin, struct reading *now)
{
    uint64_t count = rs_elapsed(origin->seen.count, now->ticks.count);
    if (!origin->timer && (!(count || now->running) || !give_timer(origin)))
        return;
    struct rs_gptl_figures *figures = &origin->timer->figures;
    if (count)
        now->ticks.latest = rs_elapsed(origin->seen.total, now->ticks.total) / count;
    rs_gptl_figures_fold(figures, &now->ticks, &origin->seen);
    figures->bytes += now->bytes - origin->seen_bytes; /* a cancelled send lowers it */
    figures->running |= now->running;
    figures->estimated |= now->estimated;
    if (!origin->recursive)
        origin->route->count += count;
}

static void follow(size_t first)
{
    bool timing = rs_gptl.initialized && !rs_gptl.disabled;
    if (!rs_runtime_enabled())
        return; /* a forked child has no record behind the origins */
    for (size_t i = first; i < origins.count; i++) {
        struct origin *origin = origins.items[i];
        const void *row = origin->block;
        struct reading now = origin->block->kind == RS_BLOCK_CALL
                                 ? read_call(row)
                                 : read_region(row, origin->recursive);
        if (timing && origin->depth < rs_gptl.depth_limit)
            credit(origin, &now);
        origin->seen = now.ticks;
        origin->seen_bytes = now.bytes;
    }
}

/* NULL for "(other)", whose entries GPTL's own timers keep apart. */
static struct rs_gptl_name *name_of_region(const struct rs_region_row *row)
{
    const struct rs_name_block *name = rs_record_block(row->name);
    return name->flags & RS_NAME_OTHER ? NULL : rs_gptl_name_of_block(name);
}

/* Names the origin and returns the region around it. It stays nameless if it is not for us. */
static const struct rs_region_row *identify(struct origin *origin)
{
    if (origin->block->kind == RS_BLOCK_CALL) {
        const struct rs_call_row *call = (const void *)origin->block;
        const struct rs_function_block *function = rs_record_block(call->function);
        if (function && function->category != RS_CATEGORY_LIFECYCLE)
            origin->name = rs_gptl_name_add(rs_gptl_c_text(function->name));
        return rs_record_block(call->region);
    }
    const struct rs_region_row *region = (const void *)origin->block;
    struct rs_gptl_name *name = name_of_region(region);
    if (name && name->block != rs_record_block(region->name))
        origin->name = name;
    return rs_record_block(region->parent);
}

static void add_origin(const struct rs_block *block)
{
    struct origin found = {.block = block, .core = rs_threads()};
    const struct rs_region_row *around = identify(&found);
    while (found.core && found.core->number != block->thread)
        found.core = found.core->next;
    if (!found.name || !found.core)
        return;
    for (; around; around = rs_record_block(around->parent)) {
        found.parent = found.parent ? found.parent : name_of_region(around);
        found.depth++;
        found.recursive |= block->kind == RS_BLOCK_REGION && name_of_region(around) == found.name;
    }
    struct origin *origin = malloc(sizeof *origin);
    if (origin && rs_list_append(&origins, origin))
        *origin = found;
    else
        free(origin);
}

static void add_origins(void)
{
    for (const struct rs_block *block;
         rs_runtime_enabled() && (block = rs_record_block(last_block + 1)); last_block++)
        if (block->kind == RS_BLOCK_CALL || block->kind == RS_BLOCK_REGION)
            add_origin(block);
}

void rs_gptl_derive(void)
{
    add_origins();
    for (size_t i = 0; i < origins.count; i++) {
        const struct origin *origin = origins.items[i];
        if (origin->timer)
            origin->timer->figures.running = false;
    }
    follow(0);
}

void rs_gptl_derive_new(void)
{
    size_t first = origins.count;
    add_origins();
    follow(first);
}

const struct rs_gptl_name *rs_gptl_name_current(struct rs_gptl_text text)
{
    const struct rs_gptl_name *name = rs_gptl_name_find(text);
    if (name && name->block)
        return name;
    rs_gptl_derive();
    return rs_gptl_name_find(text);
}

void rs_gptl_derive_forget(void)
{
    for (size_t i = 0; i < origins.count; i++) {
        struct origin *origin = origins.items[i];
        origin->timer = NULL;
    }
}

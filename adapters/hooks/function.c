/* The functions that a thread knows, and throttling. */
#include "adapters/hooks/hooks.h"
#include "base/settings.h"
#include "core/arena.h"

/* A function is throttled after this many calls of a thread, if they were this short on average. */
enum { LEAST_CALLS = 100000, CALLS_A_SECOND = 100000 };

struct rs_hooked *rs_hooked_add(struct rs_hooks *hooks, uintptr_t key, uint64_t file_hash,
                                struct rs_name_block *name)
{
    struct rs_hooked *function = rs_arena_allocate(sizeof *function);
    if (function && rs_map_put(&hooks->functions, key, file_hash, function)) {
        *function = (struct rs_hooked){.key = key, .name = name};
        return function;
    }
    rs_arena_release(function, sizeof *function);
    return NULL;
}

void rs_hooked_mark(const struct rs_hooked *function)
{
    if (function->name)
        __atomic_fetch_or(&function->name->flags, RS_NAME_THROTTLED, __ATOMIC_RELAXED);
}

void rs_hooked_weigh(struct rs_hooks *hooks)
{
    struct rs_hooked *function = hooks->top->function;
    const struct rs_region_row *row = hooks->top->region->row;
    if (row->count % RS_THROTTLE_STEP || !row->count || !rs_setting_number(RS_SETTING_THROTTLE))
        return;
    uint64_t ticks = row->ticks + rs_elapsed(row->started, rs_ticks());
    function->calls += RS_THROTTLE_STEP;
    function->ticks += ticks / (row->count / RS_THROTTLE_STEP);
    if (function->calls < LEAST_CALLS ||
        function->ticks / function->calls >= rs_ticks_per_second() / CALLS_A_SECOND)
        return;
    /* Its open entries still need their exit hooks, so the outermost has the last word. */
    struct rs_hook_frame *outermost = hooks->base + 1;
    while (outermost->function != function)
        outermost++;
    outermost->is_last = true;
}

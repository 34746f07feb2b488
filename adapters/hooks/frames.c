/* The slow paths of the stack of frames. */
#include "adapters/hooks/hooks.h"
#include "adapters/hooks/selection.h"
#include "core/arena.h"
#include "core/slow.h"
#include "core/warn.h"
#include "runtime/runtime.h"

#include <signal.h>
#include <string.h>

enum { FIRST_FRAMES = 64 };

uint64_t rs_hooks_era = 1;
RS_THREAD_LOCAL struct rs_hooks *rs_own_hooks;
static struct rs_source source;
static bool saw_other_stack;

RS_READS_STACK bool rs_frame_is_intact(struct rs_hook_frame *frame)
{
    if (rs_same_code(*frame->slot, frame->return_address))
        return true;
    /* What was taken for its place may have been a stale copy below the real one. */
    for (const uintptr_t *slot = frame->slot; (uintptr_t)slot < frame[-1].stack_pointer; slot++)
        if (rs_same_code(*slot, frame->return_address)) {
            frame->slot = slot;
            return true;
        }
    return false;
}

static bool is_open(const struct rs_hook_frame *frame)
{
    return frame->region->row->started != 0;
}

/* Enters a region whose entry has been counted elsewhere. */
static void continue_in(struct rs_thread *thread, struct rs_region *region, uint64_t now)
{
    rs_region_enter(thread, region, now);
    region->row->count--;
}

void rs_hooks_resume(struct rs_thread *thread, struct rs_hooks *hooks)
{
    struct rs_hook_frame *frame = hooks->top;
    while (frame > hooks->base && !is_open(frame))
        frame--;
    if (frame == hooks->top)
        frame->called_in_timer = true;
    for (frame++; frame <= hooks->top; frame++) {
        frame->region = rs_hooked_region(thread, frame->function);
        continue_in(thread, frame->region, rs_ticks());
    }
}

/* Leaves the named regions inside `function`, innermost first, and then the function. On the way
 * back, it enters them again under the caller, which takes their counts. */
static void carry_out(struct rs_thread *thread, const struct rs_region *function, uint64_t now)
{
    struct rs_region *named = thread->region;
    if (named == function) {
        rs_region_leave(thread, now);
        return;
    }
    uint32_t entries = named->recursion + 1;
    uint64_t shortest = named->row->min;
    named->recursion = 0;
    rs_region_leave(thread, now);
    named->row->min = shortest;
    named->row->count -= named->row->count < entries ? named->row->count : entries;
    carry_out(thread, function, now);
    while (entries--)
        rs_region_enter(thread, rs_region_child(thread, named->name), now);
}

/* A function that only starts a timer is taken to end there, so that the timer stays in one row. */
static uint64_t time_of_handover(const struct rs_thread *thread, const struct rs_hook_frame *frame,
                                 uint64_t now)
{
    const struct rs_region *named = thread->region;
    bool untouched = named->parent == frame->region && !frame->called_in_timer &&
                     named->call_ticks_at_entry == thread->row->call_ticks;
    return untouched ? named->row->started : now;
}

void rs_hooks_pop(struct rs_thread *thread, struct rs_hooks *hooks, uint64_t now)
{
    const struct rs_hook_frame *frame = hooks->top--;
    if (frame->is_last) {
        rs_hooked_mark(frame->function);
        frame->function->name = NULL;
        memset(hooks->known, 0, sizeof hooks->known);
    }
    const struct rs_region *inner = thread->region;
    while (inner && inner != frame->region)
        inner = inner->parent;
    if (inner)
        carry_out(thread, frame->region, time_of_handover(thread, frame, now));
}

void rs_hooks_unwind(struct rs_thread *thread, struct rs_hooks *hooks,
                     const struct rs_hook_frame *frame)
{
    uint64_t now = rs_ticks();
    while (hooks->top >= frame)
        rs_hooks_pop(thread, hooks, now);
}

bool rs_hooks_grow(struct rs_hooks *hooks, const struct rs_hooked *function)
{
    size_t count = (size_t)(hooks->last - hooks->base) + 1, size = count * sizeof *hooks->base;
    struct rs_hook_frame *frames = count < RS_FRAME_LIMIT ? rs_arena_allocate(2 * size) : NULL;
    if (!frames) {
        rs_hooked_mark(function);
        return false;
    }
    memcpy(frames, hooks->base, size);
    hooks->top = frames + (hooks->top - hooks->base);
    hooks->last = frames + 2 * count - 1;
    rs_arena_release(hooks->base, size);
    hooks->base = frames;
    return true;
}

/* Frames deep below a catcher's may look intact, so the search starts from the outermost. */
void rs_hooks_drop_dead(struct rs_thread *thread, struct rs_hooks *hooks)
{
    for (struct rs_hook_frame *frame = hooks->base + 1; frame <= hooks->top; frame++)
        if (!rs_frame_is_intact(frame))
            rs_hooks_unwind(thread, hooks, frame);
}

/* A call or a timer is about to be filed under the innermost region, perhaps by a catch block. */
static void settle(struct rs_thread *thread)
{
    struct rs_hooks *hooks = thread->state[source.slot];
    if (!hooks || hooks->busy_at)
        return;
    rs_hooks_occupy(hooks, (uintptr_t)__builtin_dwarf_cfa());
    rs_hooks_drop_dead(thread, hooks);
    rs_hooks_release(hooks);
}

static void end_thread(struct rs_thread *thread)
{
    struct rs_hooks *hooks = thread->state[source.slot];
    if (!hooks)
        return;
    rs_own_hooks = NULL;
    hooks->top = hooks->base;
    hooks->busy_at = hooks->stack_low = hooks->stack_size = 0;
}

void rs_hooks_note_other_stack(void)
{
    stack_t for_signals;
    if (!__atomic_load_n(&saw_other_stack, __ATOMIC_RELAXED) &&
        sigaltstack(NULL, &for_signals) == 0 && !(for_signals.ss_flags & SS_ONSTACK))
        __atomic_store_n(&saw_other_stack, true, __ATOMIC_RELAXED);
}

static void finish(void)
{
    rs_selection_finish();
    if (__atomic_load_n(&saw_other_stack, __ATOMIC_RELAXED))
        rs_warn("stack", "functions that ran on a stack of their own, as coroutines do, were not "
                         "timed: their time went to the function that switched to them");
}

/* Empties the threads' caches of the unloaded code. A thread may be filling an entry meanwhile,
 * which then only misses. Its maps are its own, so it checks those by the era. */
static void forget_code(uintptr_t start, uintptr_t end)
{
    __atomic_fetch_add(&rs_hooks_era, 1, __ATOMIC_RELAXED);
    for (const struct rs_thread *thread = rs_threads(); thread; thread = thread->next) {
        struct rs_hooks *hooks = thread->state[source.slot];
        for (size_t i = 0; hooks && i < RS_COUNT_OF(hooks->skipped); i++)
            if (hooks->skipped[i] - start < end - start)
                hooks->skipped[i] = 0;
        for (size_t i = 0; hooks && i < RS_COUNT_OF(hooks->known); i++)
            if (hooks->known[i].hook_site - start < end - start)
                hooks->known[i].hook_site = 0;
    }
}

/* A child that has no record has no rs_self. */
static void forked(void)
{
    rs_own_hooks = NULL;
}

static struct rs_source source = {
    .name = "hooks",
    .finish = finish,
    .forked = forked,
    .thread_end = end_thread,
    .unloaded = forget_code,
    .settle = settle,
};

static struct rs_hooks *new_hooks(void)
{
    struct rs_hooks *hooks = rs_arena_allocate(sizeof *hooks);
    struct rs_hook_frame *frames = hooks ? rs_arena_allocate(FIRST_FRAMES * sizeof *frames) : NULL;
    if (!frames) {
        rs_arena_release(hooks, sizeof *hooks);
        return NULL;
    }
    hooks->base = hooks->top = frames;
    hooks->last = frames + FIRST_FRAMES - 1;
    rs_map_init(&hooks->sites);
    rs_map_init(&hooks->functions);
    return hooks;
}

static bool find_stack(struct rs_thread *thread, struct rs_hooks *hooks)
{
    static const uintptr_t no_return_address;
    pthread_attr_t attributes;
    void *low;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return false;
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);

    struct rs_region *root = thread->region;
    while (root->parent)
        root = root->parent;
    *hooks->base = (struct rs_hook_frame){
        .stack_pointer = (uintptr_t)low + size, .slot = &no_return_address, .region = root};
    hooks->stack_low = (uintptr_t)low;
    hooks->stack_size = size;
    return true;
}

struct rs_hooks *rs_hooks_attach(void)
{
    struct rs_thread *thread = rs_runtime_thread();
    struct rs_hooks *hooks = thread ? thread->state[source.slot] : NULL;
    if (!thread || (hooks && hooks->stack_size))
        return rs_own_hooks = hooks;
    RS_SLOW_PATH(NULL);
    rs_source_add(&source);
    if (!hooks)
        hooks = thread->state[source.slot] = new_hooks();
    return rs_own_hooks = hooks && find_stack(thread, hooks) ? hooks : NULL;
}

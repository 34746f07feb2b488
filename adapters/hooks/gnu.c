/* The hooks of -finstrument-functions, for GCC, Clang and gfortran. */
#include "adapters/hooks/mute.h"
#include "adapters/hooks/selection.h"
#include "core/arena.h"
#include "core/module.h"
#include "core/slow.h"

#include <dlfcn.h>
#include <string.h>

/* A place that calls the entry hook: a function's start, or a copy of it inlined in another. */
struct site {
    struct rs_hooked *function;
    size_t slot_offset; /* see rs_find_slot */
    uint64_t era;       /* rs_hooks_era when it was last looked up */
};

/* Frames on a coroutine's stack, or on that for signals, say nothing of those on the thread's. */
static bool is_on_other_stack(const struct rs_hook_event *event)
{
    const struct rs_hooks *hooks = rs_own_hooks;
    if (!hooks || !hooks->stack_size || rs_hooks_own_stack(hooks, event->stack_pointer))
        return false;
    rs_hooks_note_other_stack();
    return true;
}

/* The thread's state, occupied; or NULL if this hook is to do nothing. */
static struct rs_hooks *occupy(const struct rs_hook_event *event)
{
    struct rs_hooks *hooks = rs_hooks_attach();
    if (!hooks || is_on_other_stack(event))
        return NULL;
    /* A hook above the busy one shows that a signal handler has left that by longjmp. */
    if (event->stack_pointer < hooks->busy_at)
        return NULL;
    rs_hooks_occupy(hooks, event->stack_pointer);
    return hooks;
}

/* Whether the entry is of a function inlined in the top frame's. A new call from the same place,
 * after the top frame has ended without its hook, has the same return address too. */
RS_INLINE bool is_inlined_in(const struct rs_hook_frame *top, const struct rs_hook_event *event)
{
    enum { LONGEST_PROLOGUE = 256 };
    if (event->return_address != top->return_address || event->stack_pointer > top->stack_pointer)
        return false;
    uintptr_t into_function = event->hook_site - event->function;
    if (into_function < LONGEST_PROLOGUE && top->hook_site - event->function > into_function)
        return false;
    for (const uintptr_t *slot = top->slot; top->slot == slot; top--)
        if (top->hook_site == event->hook_site)
            return false;
    return true;
}

RS_INLINE void push(struct rs_thread *thread, struct rs_hooks *hooks,
                    const struct rs_known_entry *entry, const struct rs_hook_event *event,
                    const uintptr_t *slot)
{
    struct rs_hook_frame *frame = hooks->top + 1;
    frame->key = event->function;
    frame->stack_pointer = event->stack_pointer;
    frame->slot = slot;
    frame->return_address = event->return_address;
    frame->hook_site = event->hook_site;
    frame->function = entry->function;
    frame->is_last = frame->called_in_timer = false;
    rs_hooks_push(thread, hooks, entry->region);
}

RS_INLINE struct rs_known_entry *known_entry(struct rs_hooks *hooks, uintptr_t hook_site,
                                             const struct rs_region *parent)
{
    return &hooks->known[(hook_site ^ (uintptr_t)parent) * RS_GOLDEN >> (64 - RS_KNOWN_BITS)];
}

/* A program that is not position-independent gives a library's function the address of its own stub
 * for it, which has no name. The function itself is then the one that called the hook. */
static const void *real_address(const struct rs_hook_event *event)
{
    const void *address = (const void *)event->function, *site = (const void *)event->hook_site;
    if (rs_module_locate(address).module == rs_module_locate(site).module)
        return address;
    RS_SLOW_PATH(NULL);
    Dl_info stub, caller;
    bool is_stub = dladdr(address, &stub) && dladdr(site, &caller) && stub.dli_sname &&
                   caller.dli_sname && strcmp(stub.dli_sname, caller.dli_sname) == 0;
    return is_stub ? caller.dli_saddr : address;
}

/* After a dlclose, another function than before may be at the address. */
static struct rs_hooked *identify(struct rs_hooks *hooks, const struct rs_hook_event *event)
{
    const void *address = real_address(event);
    struct rs_code code = rs_module_locate(address);
    struct rs_hooked *function = rs_hooked_find(hooks, event->function, 0);
    if (function && function->code.module == code.module && function->code.address == code.address)
        return function;
    struct rs_name_block *name = rs_selects_address(address) ? rs_name_of_function(address) : NULL;
    if (!function)
        function = rs_hooked_add(hooks, event->function, 0, name);
    if (function)
        *function = (struct rs_hooked){.key = event->function, .name = name, .code = code};
    return function;
}

static struct site *site_of(struct rs_hooks *hooks, const struct rs_hook_event *event)
{
    uint64_t era = __atomic_load_n(&rs_hooks_era, __ATOMIC_RELAXED);
    struct site *site = rs_map_get(&hooks->sites, event->hook_site, event->function);
    if (site && site->era == era)
        return site;
    if (!site) {
        site = rs_arena_allocate(sizeof *site);
        if (!site || !rs_map_put(&hooks->sites, event->hook_site, event->function, site)) {
            rs_arena_release(site, sizeof *site);
            return NULL;
        }
    }
    struct rs_hooked *function = identify(hooks, event);
    *site = (struct site){.function = function, .era = function ? era : 0};
    return function ? site : NULL;
}

/* Ends the frames that the new entry shows to be dead, and returns its return address's place. */
static const uintptr_t *find_caller(struct rs_thread *thread, struct rs_hooks *hooks,
                                    const struct rs_hook_event *event, const uintptr_t *slot)
{
    for (struct rs_hook_frame *top; (top = hooks->top) > hooks->base;) {
        if ((uintptr_t)slot < top->stack_pointer && rs_frame_is_intact(top))
            break;
        if ((uintptr_t)slot >= top->stack_pointer && is_inlined_in(top, event))
            return top->slot;
        rs_hooks_pop(thread, hooks, rs_ticks());
    }
    return slot;
}

/* On AArch64, a new frame may leave a dead one's return address whole, as it keeps its own at the
 * far end. But the caller's frame pointer is saved just below each, and siblings save the same. */
RS_READS_STACK static void drop_dead_sibling(struct rs_thread *thread, struct rs_hooks *hooks,
                                             const uintptr_t *slot)
{
#if defined(__aarch64__)
    if (!slot || slot == hooks->top->slot || !rs_hooks_own_stack(hooks, slot[-1]))
        return;
    for (const struct rs_hook_frame *frame = hooks->base + 1; frame <= hooks->top; frame++)
        if (frame->hook_site && frame->slot[-1] == slot[-1] && slot[-1] > (uintptr_t)frame->slot)
            rs_hooks_unwind(thread, hooks, frame);
#else
    (void)thread, (void)hooks, (void)slot;
#endif
}

static void enter_occupied(struct rs_thread *thread, struct rs_hooks *hooks,
                           const struct rs_hook_event *event)
{
    struct site *site = site_of(hooks, event);
    if (!site)
        return;
    site->slot_offset =
        rs_find_slot(event, site->slot_offset, hooks->base->stack_pointer - event->stack_pointer);
    const uintptr_t *slot = NULL;
    if (site->slot_offset != RS_NO_SLOT)
        slot = find_caller(thread, hooks, event,
                           (const uintptr_t *)(event->stack_pointer + site->slot_offset));
    if (!site->function->name) {
        *rs_skipped_entry(hooks, event->function) = event->function;
        return;
    }
    if (!rs_map_get(&thread->regions, (uintptr_t)thread->region, (uintptr_t)site->function->name)) {
        rs_hooks_drop_dead(thread, hooks);
        drop_dead_sibling(thread, hooks, slot);
    }
    if (!site->function->name) /* a dead frame was its last */
        return;
    if (thread->region != hooks->top->region)
        rs_hooks_resume(thread, hooks);
    if (hooks->top == hooks->last && !rs_hooks_grow(hooks, site->function)) {
        rs_mute(event, site->slot_offset);
        return;
    }
    if (slot) {
        struct rs_region *region = rs_hooked_region(thread, site->function);
        struct rs_known_entry *entry = known_entry(hooks, event->hook_site, thread->region);
        *entry = (struct rs_known_entry){event->hook_site, event->function, site->slot_offset,
                                         thread->region,   region,          site->function};
        push(thread, hooks, entry, event, slot);
    } else {
        rs_hooks_push_without_slot(thread, hooks, site->function, event->stack_pointer);
    }
    rs_hooked_weigh(hooks);
}

static __attribute__((noinline)) void enter_slowly(uintptr_t function, uintptr_t return_address,
                                                   uintptr_t hook_site, uintptr_t stack_pointer)
{
    const struct rs_hook_event event = {function, return_address, hook_site, stack_pointer};
    if (rs_slow_depth || is_on_other_stack(&event) || rs_is_still_muted(&event))
        return;
    if (rs_must_stay_out(&event)) {
        rs_mute(&event, rs_find_slot(&event, 0, RS_NO_SLOT));
        return;
    }
    struct rs_hooks *hooks = occupy(&event);
    if (!hooks)
        return;
    enter_occupied(rs_self, hooks, &event);
    rs_hooks_release(hooks);
}

/* The common case: a known entry, called by the top frame or inlined in it. */
RS_READS_STACK RS_INLINE bool enter_quickly(struct rs_thread *thread, struct rs_hooks *hooks,
                                            const struct rs_hook_event *event)
{
    enum { NEAR_BYTES = 64 << 10 }; /* anything further below may be on another stack */
    const struct rs_known_entry *entry = known_entry(hooks, event->hook_site, thread->region);
    struct rs_hook_frame *top = hooks->top;
    if (RS_UNLIKELY(entry->hook_site != event->hook_site || entry->key != event->function ||
                    entry->parent != thread->region || top == hooks->last))
        return false;
    const uintptr_t *slot = (const uintptr_t *)(event->stack_pointer + entry->slot_offset);
    if (top->stack_pointer - 1 - (uintptr_t)slot < NEAR_BYTES) {
        if (RS_UNLIKELY(!rs_same_code(*slot, event->return_address) ||
                        !rs_same_code(*top->slot, top->return_address)))
            return false;
    } else if (RS_LIKELY((uintptr_t)slot >= top->stack_pointer && is_inlined_in(top, event))) {
        slot = top->slot;
    } else {
        return false;
    }
    if (RS_UNLIKELY(thread->region != top->region)) {
        if (top > hooks->base && !top->region->row->started)
            return false;
        top->called_in_timer = true;
    }
    push(thread, hooks, entry, event, slot);
    if (RS_UNLIKELY(thread->region->row->count % RS_THROTTLE_STEP == 0))
        rs_hooked_weigh(hooks);
    return true;
}

RS_READS_STACK static __attribute__((noinline)) void
enter(uintptr_t function, uintptr_t return_address, uintptr_t hook_site, uintptr_t stack_pointer,
      struct rs_thread *thread, struct rs_hooks *hooks)
{
    if (RS_LIKELY(!(hooks->busy_at | rs_muted.key | rs_slow_depth))) {
        rs_hooks_occupy(hooks, stack_pointer);
        bool done = enter_quickly(
            thread, hooks,
            &(struct rs_hook_event){function, return_address, hook_site, stack_pointer});
        rs_hooks_release(hooks);
        if (RS_LIKELY(done))
            return;
    }
    enter_slowly(function, return_address, hook_site, stack_pointer);
}

/* A compiler may jump to the exit hook in place of returning, with the function's frame gone. */
RS_INLINE bool is_tail_call(const struct rs_hook_event *event)
{
    return event->hook_site == event->return_address;
}

RS_INLINE bool is_entry_of(const struct rs_hook_frame *frame, const struct rs_hook_event *event)
{
    return frame->key == event->function && frame->return_address == event->return_address;
}

static void exit_occupied(struct rs_thread *thread, struct rs_hooks *hooks,
                          const struct rs_hook_event *event)
{
    uint64_t now = rs_ticks();
    bool ended = false;
    while (hooks->top > hooks->base && hooks->top->stack_pointer < event->stack_pointer) {
        ended |= is_entry_of(hooks->top, event);
        rs_hooks_pop(thread, hooks, now);
    }
    const struct rs_hooked *function = rs_hooked_find(hooks, event->function, 0);
    if (!function || !function->name || (ended && is_tail_call(event)))
        return;
    for (const struct rs_hook_frame *frame = hooks->top; frame > hooks->base; frame--)
        if (is_entry_of(frame, event) || frame->slot == &function->key) {
            rs_hooks_unwind(thread, hooks, frame);
            return;
        }
}

static __attribute__((noinline)) void exit_slowly(uintptr_t function, uintptr_t return_address,
                                                  uintptr_t hook_site, uintptr_t stack_pointer)
{
    const struct rs_hook_event event = {function, return_address, hook_site, stack_pointer};
    if (rs_slow_depth || is_on_other_stack(&event))
        return;
    /* Deeper entries of the same function do not end the muting. */
    if (is_entry_of(&rs_muted, &event) &&
        (is_tail_call(&event) ? stack_pointer > rs_muted.stack_pointer
                              : stack_pointer >= rs_muted.stack_pointer)) {
        rs_muted.key = 0;
        return;
    }
    if (rs_is_still_muted(&event) || !rs_self || rs_must_stay_out(&event))
        return;
    struct rs_hooks *hooks = occupy(&event);
    if (!hooks)
        return;
    exit_occupied(rs_self, hooks, &event);
    rs_hooks_release(hooks);
}

static __attribute__((noinline)) void leave(uintptr_t function, uintptr_t return_address,
                                            uintptr_t hook_site, uintptr_t stack_pointer,
                                            struct rs_thread *thread, struct rs_hooks *hooks)
{
    const struct rs_hook_event event = {function, return_address, hook_site, stack_pointer};
    struct rs_hook_frame *top = hooks->top;
    if (RS_UNLIKELY(hooks->busy_at | rs_muted.key | rs_slow_depth || !is_entry_of(top, &event) ||
                    top[-is_tail_call(&event)].stack_pointer < stack_pointer ||
                    top->region != thread->region || top->is_last)) {
        exit_slowly(function, return_address, hook_site, stack_pointer);
        return;
    }
    rs_hooks_occupy(hooks, stack_pointer);
    hooks->top = top - 1;
    rs_region_leave(thread, rs_ticks());
    rs_hooks_release(hooks);
}

/* The hooks themselves hold only the test for a skipped function, so that it needs no frame. */
#define DISPATCH(quickly, slowly) \
    struct rs_hooks *hooks = rs_own_hooks; \
    if (RS_UNLIKELY(!hooks)) \
        slowly((uintptr_t)function, (uintptr_t)call_site, (uintptr_t)__builtin_return_address(0), \
               (uintptr_t)__builtin_dwarf_cfa()); \
    else if (*rs_skipped_entry(hooks, (uintptr_t)function) != (uintptr_t)function) \
    quickly((uintptr_t)function, (uintptr_t)call_site, (uintptr_t)__builtin_return_address(0), \
            (uintptr_t)__builtin_dwarf_cfa(), rs_self, hooks)

RS_EXPORT void __cyg_profile_func_enter(void *function, void *call_site)
{
    DISPATCH(enter, enter_slowly);
}

RS_EXPORT void __cyg_profile_func_exit(void *function, void *call_site)
{
    DISPATCH(leave, exit_slowly);
}

/* Each thread's stack of instrumented functions, kept beside its tree of regions.
 *
 * Exit hooks do not always run: longjmp skips them, and so do Clang's exceptions. So a frame
 * remembers where its return address is on the machine's stack. Whoever catches calls something
 * next, which overwrites that place, and so shows that the function has ended. */
#ifndef RS_ADAPTERS_HOOKS_HOOKS_H
#define RS_ADAPTERS_HOOKS_HOOKS_H

#include "core/region.h"

/* These read the stack frames of the program's functions. */
#define RS_READS_STACK __attribute__((no_sanitize("address", "thread")))

enum {
    RS_SKIPPED_BITS = 12,
    RS_KNOWN_BITS = 10,
    RS_FRAME_LIMIT = 1 << 16,
    RS_THROTTLE_STEP = 1024, /* entries of a node between two looks at its function's mean time */
};

/* A function, as one thread knows it. */
struct rs_hooked {
    uintptr_t key;              /* its address; or of XL's, a hash of its name */
    struct rs_name_block *name; /* NULL while it is not timed: excluded, or throttled */
    uint64_t calls, ticks;      /* roughly */
    struct rs_code code;        /* what was at its address when it was named */
};

struct rs_hook_frame {
    uintptr_t key;
    uintptr_t stack_pointer; /* at its entry hook */
    const uintptr_t *slot;   /* where its return address is */
    uintptr_t return_address;
    uintptr_t hook_site; /* its entry hook's own return address */
    struct rs_region *region;
    struct rs_hooked *function;
    bool is_last;         /* its function is throttled when it returns */
    bool called_in_timer; /* it called a function while a named region was open inside it */
};

/* An entry that has been made before, with all that making it again needs in one cache line. */
struct rs_known_entry {
    _Alignas(64) uintptr_t hook_site;
    uintptr_t key;
    size_t slot_offset;
    struct rs_region *parent, *region;
    struct rs_hooked *function;
};

struct rs_hooks {
    /* The stack pointer of the hook that is running, or 0. Nested hooks do nothing. */
    uintptr_t busy_at;
    struct rs_hook_frame *top, *last;
    struct rs_map sites;
    uintptr_t stack_low, stack_size; /* both 0 until the thread's first hook */
    struct rs_hook_frame *base;      /* stands for what lies below the first function */
    struct rs_map functions;
    uintptr_t skipped[1 << RS_SKIPPED_BITS]; /* some of the functions that are not timed */
    struct rs_known_entry known[1 << RS_KNOWN_BITS];
};

/* How many modules have been unloaded, plus one. */
extern uint64_t rs_hooks_era;

/* The source's state in rs_self, which is quicker to reach here. NULL until the thread's first
 * hook. */
extern RS_THREAD_LOCAL struct rs_hooks *rs_own_hooks RS_LOCAL;

/* The calling thread's state, ready for use; NULL if nothing is measured. */
struct rs_hooks *rs_hooks_attach(void);

/* Notes, for a warning at the end, that a hook ran on another stack than the thread's. */
void rs_hooks_note_other_stack(void);

/* Makes room above the top frame. False, and the function's figures are marked, if it is full. */
bool rs_hooks_grow(struct rs_hooks *hooks, const struct rs_hooked *function);

/* Ends the top frame. Named regions that it leaves open go on under its caller. */
void rs_hooks_pop(struct rs_thread *thread, struct rs_hooks *hooks, uint64_t now);

/* Ends `frame` and all above it. */
void rs_hooks_unwind(struct rs_thread *thread, struct rs_hooks *hooks,
                     const struct rs_hook_frame *frame);

/* Whether the frame's return address is still on the stack. */
bool rs_frame_is_intact(struct rs_hook_frame *frame);

/* Ends all frames from the first that is not. */
void rs_hooks_drop_dead(struct rs_thread *thread, struct rs_hooks *hooks);

/* For an entry while the innermost region is not the top frame's. Frames that a named region's stop
 * has closed go on under that region's parent. */
void rs_hooks_resume(struct rs_thread *thread, struct rs_hooks *hooks);

/* NULL if the thread does not know the function yet. */
RS_INLINE struct rs_hooked *rs_hooked_find(const struct rs_hooks *hooks, uintptr_t key,
                                           uint64_t file_hash)
{
    return rs_map_get(&hooks->functions, key, file_hash);
}

/* `name` is NULL for an excluded function. NULL without memory. */
struct rs_hooked *rs_hooked_add(struct rs_hooks *hooks, uintptr_t key, uint64_t file_hash,
                                struct rs_name_block *name);

/* Weighs the top frame's function for throttling, if its node's count is a multiple of the step. */
void rs_hooked_weigh(struct rs_hooks *hooks);

/* Marks its figures as lower bounds. */
void rs_hooked_mark(const struct rs_hooked *function);

RS_INLINE uintptr_t *rs_skipped_entry(struct rs_hooks *hooks, uintptr_t address)
{
    return &hooks->skipped[address * RS_GOLDEN >> (64 - RS_SKIPPED_BITS)];
}

/* The node for a function under the innermost region. */
RS_INLINE struct rs_region *rs_hooked_region(struct rs_thread *thread,
                                             const struct rs_hooked *function)
{
    struct rs_region *region = rs_region_child(thread, function->name);
    region->automatic = !region->absorbs;
    return region;
}

/* Begins the frame above the top, which the caller has filled. */
RS_INLINE void rs_hooks_push(struct rs_thread *thread, struct rs_hooks *hooks,
                             struct rs_region *region)
{
    hooks->top++;
    hooks->top->region = region;
    rs_region_enter(thread, region, rs_ticks());
}

/* Begins a frame whose return address is unknown. It never looks dead by itself. */
RS_INLINE void rs_hooks_push_without_slot(struct rs_thread *thread, struct rs_hooks *hooks,
                                          struct rs_hooked *function, uintptr_t stack_pointer)
{
    hooks->top[1] = (struct rs_hook_frame){.key = function->key,
                                           .stack_pointer = stack_pointer,
                                           .slot = &function->key,
                                           .return_address = function->key,
                                           .function = function};
    rs_hooks_push(thread, hooks, rs_hooked_region(thread, function));
}

/* The fences order the flag with a signal handler's view of what it guards. */
RS_INLINE void rs_hooks_occupy(struct rs_hooks *hooks, uintptr_t stack_pointer)
{
    hooks->busy_at = stack_pointer;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

RS_INLINE void rs_hooks_release(struct rs_hooks *hooks)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    hooks->busy_at = 0;
}

RS_INLINE bool rs_hooks_own_stack(const struct rs_hooks *hooks, uintptr_t stack_pointer)
{
    return stack_pointer - hooks->stack_low < hooks->stack_size;
}

/* AArch64 may sign a return address in its top bits. */
RS_INLINE bool rs_same_code(uintptr_t first, uintptr_t second)
{
#if defined(__aarch64__)
    return (first ^ second) << 16 == 0;
#else
    return first == second;
#endif
}

#endif

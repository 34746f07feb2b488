/* From the text that a program passes to the calling thread's timer. These take the lock when they
 * need it. Prefixes are added, and long names cut, as the dialect has it. */
#ifndef RS_GPTL_LOOKUP_H
#define RS_GPTL_LOOKUP_H

#include "adapters/gptl/state.h"

/* NULL if the thread has not used the name. */
struct rs_gptl_timer *rs_gptl_look_up(const struct rs_gptl_thread *thread,
                                      struct rs_gptl_text text);

/* The next two give NULL after an error. */
struct rs_gptl_timer *rs_gptl_create(struct rs_gptl_thread *thread, struct rs_gptl_text text);

/* The route to a timer from where the thread is now. */
struct rs_gptl_route *rs_gptl_route_here(struct rs_gptl_thread *thread, struct rs_thread *core,
                                         struct rs_gptl_timer *timer);

/* Compiler hooks move a region out of the function that started it, if that returns first. This
 * gives the running timer's route the parent that its region has now. */
void rs_gptl_route_follow(const struct rs_gptl_timer *timer, const struct rs_region *innermost);

/* A name's handle, or 0: the first for a name that has none, the second if memory ran out. */
uintptr_t rs_gptl_handle_find(struct rs_gptl_text text);
uintptr_t rs_gptl_handle_add(struct rs_gptl_text text);

/* The name as a timer would have it, but for prefixes. */
struct rs_gptl_text rs_gptl_cut(struct rs_gptl_text text);

/* For a name as it stands. Leaves in `key` where its timer is, or would be, filed. */
RS_INLINE struct rs_gptl_timer *rs_gptl_find_hashed(const struct rs_gptl_thread *thread,
                                                    struct rs_gptl_text name, uint64_t key[2])
{
    key[0] = rs_gptl_hash(name);
    for (key[1] = 0;; key[1]++) {
        struct rs_gptl_timer *timer = rs_map_get(&thread->by_hash, key[0], key[1]);
        if (!timer || RS_LIKELY(rs_gptl_same_text(timer->text, name)))
            return timer;
    }
}

RS_INLINE uint64_t rs_gptl_route_key(const struct rs_gptl_thread *thread,
                                     const struct rs_region *within)
{
    return ((uintptr_t)within + thread->top->route->depth) * RS_GOLDEN ^ (uintptr_t)thread->top;
}

/* NULL if the thread has not come this way before. */
RS_INLINE struct rs_gptl_route *rs_gptl_route_find(const struct rs_gptl_thread *thread,
                                                   const struct rs_region *within,
                                                   const struct rs_gptl_timer *timer)
{
    return rs_map_get(&thread->routes, (uintptr_t)timer, rs_gptl_route_key(thread, within));
}

#endif

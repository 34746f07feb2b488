/* Short cuts for a timer that the thread knows, properly nested, with nothing else to measure.
 * They rule out all other cases first, which leaves them no call to make and no register to save.
 * Each returns false if it has done nothing; timer.h then takes over. */
#ifndef RS_GPTL_QUICK_H
#define RS_GPTL_QUICK_H

#include "adapters/gptl/lookup.h"
#include "adapters/gptl/timer.h"

/* For the function that follows a short cut, so that its needs stay its own. */
#define RS_GPTL_SLOW static __attribute__((noinline))

/* By name, for Fortran. */
RS_EXPORT int gptlstart_(const char *name, int length);
RS_EXPORT int gptlstop_(const char *name, int length);

/* The calling thread and the time, if it may take the short cuts. The clock comes first, since the
 * compiler forgets across that read all that it has checked. */
RS_INLINE struct rs_gptl_thread *rs_gptl_quick_thread(uint64_t *now)
{
    if (RS_UNLIKELY(!rs_gptl.plain))
        return NULL;
    if (!rs_clock_uses_counter)
        __builtin_unreachable(); /* by rs_gptl.plain */
    *now = rs_ticks();
    return RS_LIKELY(rs_self && !rs_observed.regions) ? rs_gptl_self : NULL;
}

/* A route exists only within the depth limit. */
RS_INLINE bool rs_gptl_quick_start(struct rs_gptl_thread *thread, struct rs_gptl_timer *timer,
                                   uint64_t now)
{
    struct rs_thread *core = rs_self;
    struct rs_gptl_route *route = timer->route;
    if (RS_UNLIKELY(timer->state != RS_GPTL_OFF))
        return false;
    if (RS_UNLIKELY(route->within != core->region || route->under != thread->top)) {
        if (!(route = rs_gptl_route_find(thread, core->region, timer)))
            return false;
        timer->route = route;
    }
    rs_region_enter(core, route->region, now);
    rs_gptl_push(thread, timer, now);
    return true;
}

RS_INLINE bool rs_gptl_quick_stop(struct rs_gptl_thread *thread, uint64_t now)
{
    struct rs_thread *core = rs_self;
    struct rs_gptl_timer *timer = thread->top;
    const struct rs_region *region = core->region;
    if (RS_UNLIKELY(region != timer->route->region || region->recursion ||
                    (timer->recursion | thread->hidden)))
        return false;
    uint64_t ticks = rs_elapsed(region->row->started, now);
    rs_region_leave(core, now);
    rs_gptl_count(timer, ticks);
    thread->top = timer->under;
    return true;
}

/* By handle, if that has been checked against the same string before. */
RS_INLINE bool rs_gptl_start_checked(const char *chars, uintptr_t handle)
{
    uint64_t now = 0;
    struct rs_gptl_thread *thread = rs_gptl_quick_thread(&now);
    if (RS_UNLIKELY(!thread || handle >= thread->by_handle.count))
        return false;
    struct rs_gptl_timer *timer = thread->by_handle.items[handle];
    return RS_LIKELY(timer && timer->checked == chars) && rs_gptl_quick_start(thread, timer, now);
}

RS_INLINE bool rs_gptl_stop_checked(const char *chars, uintptr_t handle)
{
    uint64_t now = 0;
    struct rs_gptl_thread *thread = rs_gptl_quick_thread(&now);
    return RS_LIKELY(thread && thread->top->handle == handle && thread->top->checked == chars) &&
           rs_gptl_quick_stop(thread, now);
}

#endif

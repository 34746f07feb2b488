#include "adapters/gptl/timer.h"

#include "adapters/gptl/error.h"
#include "adapters/gptl/lookup.h"
#include "adapters/gptl/memory.h"
#include "adapters/gptl/thread.h"
#include "adapters/gptl/usage.h"

#include <math.h>

/* The calling thread; or NULL, with what the call should return. */
static struct rs_gptl_thread *admit(const char *function, struct rs_gptl_text text, int *result)
{
    *result = 0;
    if (rs_gptl.disabled || (!rs_gptl.initialized && rs_gptl_dialect.ignores_early))
        return NULL;
    *result = -1;
    if (!rs_gptl.initialized)
        rs_gptl_fail_early(function);
    else if (!text.chars)
        rs_gptl_fail_null(function);
    else
        return rs_gptl_thread_attach();
    return NULL;
}

static void leave_region(const struct rs_gptl_timer *timer, uint64_t now)
{
    if (rs_self && timer->name->block)
        rs_region_stop(rs_self, timer->name->block, now);
}

static void count_with_usage(struct rs_gptl_timer *timer, uint64_t now)
{
    rs_gptl_count(timer, rs_elapsed(timer->started, now));
    if (timer->figures.usage)
        rs_gptl_usage_stop(timer);
}

void rs_gptl_timer_abandon(struct rs_gptl_timer *timer)
{
    if (timer->state == RS_GPTL_OVERTAKEN) {
        count_with_usage(timer, timer->overtaken_at);
    } else if (timer->state != RS_GPTL_OFF) {
        for (uint32_t entry = 0; entry <= timer->recursion; entry++)
            leave_region(timer, rs_ticks());
    }
    timer->state = RS_GPTL_OFF;
    timer->recursion = 0;
}

static int start(struct rs_gptl_thread *thread, struct rs_gptl_timer *timer)
{
    struct rs_thread *core = rs_self;
    if (timer->state == RS_GPTL_ON) {
        timer->recursion++;
        if (core && timer->name->block)
            rs_region_enter(core, rs_region_child(core, timer->name->block), rs_ticks());
        return 0;
    }
    rs_gptl_timer_abandon(timer);
    struct rs_gptl_route *route = rs_gptl_route_here(thread, core, timer);
    if (!route)
        return -1;
    rs_gptl_memory_check(thread, "Begin", timer);
    timer->route = route;
    if (timer->figures.usage)
        rs_gptl_usage_start(timer);
    uint64_t now = rs_ticks();
    rs_gptl_push(thread, timer, now);
    if (core)
        rs_region_enter(core, route->region, now);
    return 0;
}

/* The timers above it leave the stack but run on, so that each gets the time that GPTL gives it. */
static void overtake(struct rs_gptl_thread *thread, const struct rs_gptl_timer *timer, uint64_t now)
{
    rs_gptl_warn(RS_GPTL_CROSSED,
                 "\"%s\" was stopped while \"%s\", started inside it, was running; in the profile "
                 "both end there",
                 timer->name->shown, thread->top->name->shown);
    while (thread->top != timer) {
        thread->top->state = RS_GPTL_OVERTAKEN;
        thread->top->overtaken_at = now;
        thread->top = thread->top->under;
    }
}

static int stop(struct rs_gptl_thread *thread, struct rs_gptl_timer *timer, uint64_t now)
{
    if (timer->state == RS_GPTL_ON && !timer->recursion && rs_self)
        rs_gptl_route_follow(timer, rs_self->region);
    if (timer->state == RS_GPTL_ON)
        leave_region(timer, now);
    if (timer->recursion) {
        timer->recursion--;
        timer->ticks.count++;
        timer->ticks.recursions++;
        return 0;
    }
    if (timer->state == RS_GPTL_ON) {
        if (thread->top != timer)
            overtake(thread, timer, now);
        thread->top = thread->top->under;
    }
    count_with_usage(timer, now);
    rs_gptl_memory_check(thread, "End", timer);
    return 0;
}

/* A reset clears GPTL's view alone, so the profile still gets the end of the region. */
static void stop_forgotten(struct rs_gptl_timer *timer, uint64_t now)
{
    leave_region(timer, now);
    if (timer->recursion)
        timer->recursion--;
    else
        timer->state = RS_GPTL_OFF;
}

static int fail_handle(struct rs_gptl_text text)
{
    return rs_gptl_fail(RS_GPTL_BAD_HANDLE,
                        "the handle given with \"%.*s\" is not that timer's; a handle must start "
                        "as 0 and serve one name",
                        (int)text.length, text.chars);
}

static bool too_deep(const struct rs_gptl_thread *thread)
{
    if (thread->top->route->depth < rs_gptl.depth_limit)
        return false;
    if (rs_gptl.depth_limit < rs_gptl_options[RS_GPTL_DEPTH_LIMIT])
        rs_gptl_warn(RS_GPTL_TOO_DEEP, "timers more than %d deep are left out; is a stop missing?",
                     rs_gptl.depth_limit);
    return true;
}

/* With a prefix, one string stands for several timers, so handles are left alone. */
static bool uses_handles(const struct rs_gptl_thread *thread)
{
    return !rs_gptl.prefix[0] && !thread->prefix[0];
}

int rs_gptl_start(struct rs_gptl_text text, uintptr_t *handle)
{
    int result;
    struct rs_gptl_thread *thread = admit("GPTLstart", text, &result);
    if (!thread)
        return result;
    if (too_deep(thread)) {
        thread->hidden++;
        return 0;
    }
    struct rs_gptl_timer *timer = rs_gptl_look_up(thread, text);
    if (!uses_handles(thread))
        handle = NULL;
    if (handle && *handle && *handle != (timer ? timer->name->id : rs_gptl_handle_find(text)))
        return fail_handle(text);
    if (!timer && !(timer = rs_gptl_create(thread, text)))
        return -1;
    if (handle) {
        *handle = timer->name->id;
        timer->checked = text.chars;
    }
    return start(thread, timer);
}

int rs_gptl_stop(struct rs_gptl_text text, uintptr_t handle)
{
    uint64_t now = rs_ticks();
    int result;
    struct rs_gptl_thread *thread = admit("GPTLstop", text, &result);
    if (!thread)
        return result;
    if (thread->hidden) {
        thread->hidden--;
        return 0;
    }
    struct rs_gptl_timer *timer = rs_gptl_look_up(thread, text);
    if (timer && handle && uses_handles(thread) && handle != timer->name->id)
        return fail_handle(text);
    if (timer && timer->state == RS_GPTL_FORGOTTEN)
        stop_forgotten(timer, now);
    else if (timer && timer->state != RS_GPTL_OFF)
        return stop(thread, timer, now);
    return rs_gptl_fail(RS_GPTL_NOT_STARTED, "\"%.*s\" was stopped on thread %d while not running",
                        (int)text.length, text.chars, thread->number);
}

static void inject_into_region(struct rs_region_row *row, double seconds, uint64_t calls)
{
    uint64_t ticks = (uint64_t)(seconds * (double)rs_ticks_per_second());
    row->count += calls;
    row->ticks += ticks;
    if (calls && ticks / calls < row->min)
        row->min = ticks / calls;
    if (calls && ticks / calls > row->max)
        row->max = ticks / calls;
}

int rs_gptl_inject(struct rs_gptl_text text, double seconds, int calls)
{
    static const double longest = 1e9; /* so that the ticks fit in 64 bits */
    int result;
    struct rs_gptl_thread *thread = admit("GPTLstartstop_val", text, &result);
    if (!thread)
        return result;
    if (!rs_gptl_options[RS_GPTL_WALL])
        return rs_gptl_fail(RS_GPTL_BAD_VALUE, "GPTLstartstop_val needs the option wall");
    if (!isgreaterequal(seconds, 0) || isgreater(seconds, longest))
        return rs_gptl_fail(RS_GPTL_BAD_VALUE, "\"%.*s\" was given %g s; it takes 0 to %g",
                            (int)text.length, text.chars, seconds, longest);
    if (too_deep(thread))
        return 0;
    struct rs_gptl_timer *timer = rs_gptl_look_up(thread, text);
    if (!timer && !(timer = rs_gptl_create(thread, text)))
        return -1;
    struct rs_gptl_route *route = rs_gptl_route_here(thread, rs_self, timer);
    if (!route)
        return -1;
    uint64_t count = calls > 0 ? calls : 0;
    route->count += count;
    if (route->region)
        inject_into_region(route->region->row, seconds, count);
    rs_gptl_lock();
    rs_gptl_figures_inject(rs_gptl_timer_settle(timer), seconds, count);
    rs_gptl_unlock();
    return 0;
}

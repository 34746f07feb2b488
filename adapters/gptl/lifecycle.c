/* The calls that switch GPTL's view on and off, and clear it. */
#include "adapters/gptl/lifecycle.h"

#include "adapters/gptl/derive.h"
#include "adapters/gptl/error.h"
#include "adapters/gptl/events.h"
#include "adapters/gptl/thread.h"
#include "adapters/gptl/timer.h"
#include "adapters/gptl/usage.h"
#include "include/rankscope/gptl_shared.h"

enum { DEEPEST = 1000 };

static uint64_t first_nanosecond;

/* MPI calls up to now are credited, or passed over, by the state that they were made in. */
static void switch_state(bool *state, bool value)
{
    rs_gptl_lock();
    if (*state != value)
        rs_gptl_derive();
    *state = value;
    rs_gptl_choose_path();
    rs_gptl_unlock();
}

RS_EXPORT int GPTLinitialize(void)
{
    if (rs_gptl.initialized)
        return rs_gptl_fail(RS_GPTL_INITIALIZED_TWICE,
                            "GPTLinitialize was called again before GPTLfinalize, and did nothing");
    if (!rs_gptl_thread_attach())
        return -1;
    int limit = rs_gptl_options[RS_GPTL_DEPTH_LIMIT];
    rs_gptl.depth_limit = limit < DEEPEST ? limit : DEEPEST;
    if (!first_nanosecond)
        first_nanosecond = rs_nanoseconds();
    switch_state(&rs_gptl.initialized, true);
    return 0;
}

RS_EXPORT int GPTLfinalize(void)
{
    if (!rs_gptl.initialized)
        return rs_gptl_fail_early(__func__);
    /* Nothing can stop the caller's timers from here on, so their regions end now. */
    for (size_t i = 0; rs_gptl_self && i < rs_gptl_self->timers.count; i++)
        rs_gptl_timer_abandon(rs_gptl_self->timers.items[i]);

    rs_gptl_lock();
    for (size_t number = 0; number < rs_gptl.threads.count; number++)
        if (rs_gptl.threads.items[number])
            rs_gptl_thread_clear(rs_gptl.threads.items[number]);
    rs_gptl_derive_forget();
    rs_gptl_options_finalize();
    rs_gptl_errors_forget();
    rs_gptl_event_count = 0;
    rs_gptl.initialized = rs_gptl.disabled = rs_gptl.prefixed = false;
    rs_gptl.prefix[0] = '\0';
    rs_gptl_choose_path();
    rs_gptl_unlock();
    return 0;
}

RS_EXPORT int GPTLenable(void)
{
    switch_state(&rs_gptl.disabled, false);
    return 0;
}

RS_EXPORT int GPTLdisable(void)
{
    switch_state(&rs_gptl.disabled, true);
    return 0;
}

static void unstack(struct rs_gptl_thread *thread, const struct rs_gptl_timer *timer)
{
    struct rs_gptl_timer **link = &thread->top;
    while (*link != timer)
        link = &(*link)->under;
    *link = timer->under;
}

static void reset(struct rs_gptl_thread *thread, struct rs_gptl_timer *timer)
{
    if (timer->state == RS_GPTL_ON) {
        unstack(thread, timer);
        timer->state = RS_GPTL_FORGOTTEN;
    } else if (timer->state == RS_GPTL_OVERTAKEN) {
        timer->state = RS_GPTL_OFF;
        timer->recursion = 0;
    }
    timer->ticks = timer->settled = (struct rs_gptl_ticks){.min = UINT64_MAX};
    timer->figures = (struct rs_gptl_figures){.usage = timer->figures.usage};
    if (timer->figures.usage)
        *timer->figures.usage = (struct rs_gptl_usage){0};
    for (size_t i = 0; i < timer->routes.count; i++) {
        struct rs_gptl_route *route = timer->routes.items[i];
        route->count = 0;
    }
}

RS_EXPORT int GPTLreset(void)
{
    if (!rs_gptl.initialized)
        return rs_gptl_fail_early(__func__);
    rs_gptl_lock();
    rs_gptl_derive();
    for (size_t number = 0; number < rs_gptl.threads.count; number++) {
        struct rs_gptl_thread *thread = rs_gptl.threads.items[number];
        for (size_t i = 0; thread && i < thread->timers.count; i++)
            reset(thread, thread->timers.items[i]);
    }
    rs_gptl_unlock();
    return 0;
}

int rs_gptl_reset_timer(struct rs_gptl_text text)
{
    if (!rs_gptl.initialized)
        return rs_gptl_fail_early("GPTLreset_timer");
    if (!text.chars)
        return rs_gptl_fail_null("GPTLreset_timer");
    rs_gptl_lock();
    const struct rs_gptl_name *name = rs_gptl_name_current(text);
    for (size_t number = 0; number < rs_gptl.threads.count; number++) {
        struct rs_gptl_timer *timer = rs_gptl_timer_find(rs_gptl.threads.items[number], name);
        if (timer)
            reset(rs_gptl.threads.items[number], timer);
    }
    rs_gptl_unlock();
    return 0;
}

int rs_gptl_prefix_set(struct rs_gptl_text text)
{
    if (rs_gptl.disabled || !rs_gptl.initialized)
        return 0;
    if (!text.chars)
        return rs_gptl_fail_null("GPTLprefix_set");
    struct rs_gptl_thread *thread = rs_gptl_thread_attach();
    if (!thread)
        return -1;
    char *prefix = rs_gptl_in_parallel() || thread->number ? thread->prefix : rs_gptl.prefix;
    size_t length = text.length < RS_GPTL_LONGEST_NAME ? text.length : RS_GPTL_LONGEST_NAME;
    rs_gptl_lock();
    *(char *)mempcpy(prefix, text.chars, length) = '\0';
    rs_gptl.prefixed = rs_gptl.prefix[0];
    for (size_t number = 0; number < rs_gptl.threads.count; number++) {
        const struct rs_gptl_thread *each = rs_gptl.threads.items[number];
        rs_gptl.prefixed |= each && each->prefix[0];
    }
    rs_gptl_choose_path();
    rs_gptl_unlock();
    return 0;
}

RS_EXPORT int GPTLstamp(double *wall, double *user, double *system)
{
    if (!rs_gptl.initialized)
        return rs_gptl_fail_early(__func__);
    if (!wall || !user || !system)
        return rs_gptl_fail_null(__func__);
    struct rs_gptl_cpu cpu = rs_gptl_cpu_now();
    *user = rs_gptl_cpu_seconds(cpu.user);
    *system = rs_gptl_cpu_seconds(cpu.system);
    *wall = rs_gptl_clock_runs() ? (double)(rs_nanoseconds() - first_nanosecond) / 1e9 : 0;
    return 0;
}

RS_GPTL_FORTRAN_TOO(GPTLinitialize, gptlinitialize_);
RS_GPTL_FORTRAN_TOO(GPTLfinalize, gptlfinalize_);
RS_GPTL_FORTRAN_TOO(GPTLenable, gptlenable_);
RS_GPTL_FORTRAN_TOO(GPTLdisable, gptldisable_);
RS_GPTL_FORTRAN_TOO(GPTLreset, gptlreset_);
RS_GPTL_FORTRAN_TOO(GPTLstamp, gptlstamp_);

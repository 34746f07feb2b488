#include "adapters/gptl/query.h"

#include "adapters/gptl/derive.h"
#include "adapters/gptl/error.h"
#include "adapters/gptl/events.h"
#include "adapters/gptl/lookup.h"
#include "adapters/gptl/spread.h"
#include "adapters/gptl/thread.h"
#include "adapters/gptl/usage.h"
#include "include/rankscope/gptl_shared.h"

#include <limits.h>
#include <math.h>

/* What every question begins with. It replaces a negative thread number. */
static int admit(const char *function, bool has_pointers, int *number)
{
    if (!rs_gptl.initialized)
        return rs_gptl_fail_early(function);
    if (!has_pointers)
        return rs_gptl_fail_null(function);
    if (*number >= rs_gptl_options[RS_GPTL_MAX_THREADS])
        return rs_gptl_fail(RS_GPTL_BAD_QUERY, "%s: there is no thread %d", function, *number);
    if (*number < 0) {
        const struct rs_gptl_thread *thread = rs_gptl_thread_attach();
        if (!thread)
            return -1;
        *number = thread->number;
    }
    return 0;
}

static int fail_unknown(const char *function, struct rs_gptl_text name, int number)
{
    return rs_gptl_fail(RS_GPTL_BAD_QUERY, "%s: thread %d has no timer \"%.*s\"", function, number,
                        (int)name.length, name.chars);
}

static int get_figures(const char *function, struct rs_gptl_text name, int number,
                       bool has_pointers, struct rs_gptl_figures *figures)
{
    if (admit(function, name.chars && has_pointers, &number))
        return -1;
    rs_gptl_lock();
    const struct rs_gptl_name *known = rs_gptl_name_current(rs_gptl_cut(name));
    struct rs_gptl_timer *timer = rs_gptl_timer_find(rs_list_get(&rs_gptl.threads, number), known);
    if (timer)
        *figures = *rs_gptl_timer_settle(timer);
    rs_gptl_unlock();
    return timer ? 0 : fail_unknown(function, name, number);
}

static int need_wall(const char *function)
{
    if (rs_gptl_options[RS_GPTL_WALL])
        return 0;
    return rs_gptl_fail(RS_GPTL_BAD_QUERY, "%s needs the option wall", function);
}

static int count_of(const struct rs_gptl_figures *figures)
{
    return figures->count < INT_MAX ? (int)figures->count : INT_MAX;
}

/* GPTL's callers have no way to take "unknown", so they get its 0. */
static double value_of(const struct rs_gptl_event *event, const struct rs_gptl_figures *figures)
{
    double value = rs_gptl_event_value(event, figures);
    return isnan(value) ? 0 : value;
}

static void copy_counters(const struct rs_gptl_figures *figures, long long *counters, int most)
{
    for (int i = 0; counters && i < rs_gptl_event_count && i < most; i++)
        counters[i] = llround(value_of(&rs_gptl_events[i], figures));
}

RS_EXPORT int gptlquery_(const char *chars, const int *thread, int *count, int *on, double *wall,
                         double *user, double *system, long long *counters, const int *max_counters,
                         int length)
{
    struct rs_gptl_figures figures = {0};
    bool has_pointers = count && on && wall && user && system;
    if (get_figures("GPTLquery", rs_gptl_text_of(chars, length), *thread, has_pointers, &figures) ||
        !has_pointers)
        return -1;
    *count = count_of(&figures);
    *on = figures.running;
    *wall = figures.wall;
    *user = figures.usage ? rs_gptl_cpu_seconds(figures.usage->cpu.user) : 0;
    *system = figures.usage ? rs_gptl_cpu_seconds(figures.usage->cpu.system) : 0;
    copy_counters(&figures, counters, *max_counters);
    return 0;
}

int rs_gptl_get_counters(struct rs_gptl_text name, int thread, long long *counters)
{
    struct rs_gptl_figures figures = {0};
    if (get_figures("GPTLquerycounters", name, thread, counters, &figures))
        return -1;
    copy_counters(&figures, counters, rs_gptl_event_count);
    return 0;
}

int rs_gptl_get_count(struct rs_gptl_text name, int thread, int *count)
{
    struct rs_gptl_figures figures = {0};
    if (get_figures("GPTLget_count", name, thread, count, &figures))
        return -1;
    *count = count_of(&figures);
    return 0;
}

RS_EXPORT int gptlget_wallclock_(const char *chars, const int *thread, double *seconds, int length)
{
    static const char function[] = "GPTLget_wallclock";
    struct rs_gptl_figures figures = {0};
    if (get_figures(function, rs_gptl_text_of(chars, length), *thread, seconds, &figures) ||
        need_wall(function))
        return -1;
    *seconds = figures.wall;
    return 0;
}

int rs_gptl_get_latest(struct rs_gptl_text name, int thread, double *seconds)
{
    static const char function[] = "GPTLget_wallclock_latest";
    struct rs_gptl_figures figures = {0};
    if (get_figures(function, name, thread, seconds, &figures) || need_wall(function))
        return -1;
    *seconds = figures.latest;
    return 0;
}

RS_EXPORT int gptlget_eventvalue_(const char *chars, const char *event_chars, const int *thread,
                                  double *value, int length, int event_length)
{
    struct rs_gptl_text event = rs_gptl_text_of(event_chars, event_length);
    struct rs_gptl_figures figures = {0};
    if (get_figures("GPTLget_eventvalue", rs_gptl_text_of(chars, length), *thread,
                    event.chars && value, &figures))
        return -1;
    const struct rs_gptl_event *found = rs_gptl_event_named(event);
    if (!found)
        return rs_gptl_fail(RS_GPTL_BAD_EVENT, "%.*s was not turned on with GPTLsetoption",
                            (int)event.length, event.chars);
    *value = value_of(found, &figures);
    return 0;
}

int rs_gptl_get_threadwork(struct rs_gptl_text name, double *most, double *imbalance)
{
    static const char function[] = "GPTLget_threadwork";
    int caller = -1;
    if (rs_gptl.disabled)
        return 0;
    if (!name.chars || !most || !imbalance)
        return rs_gptl_fail_null(function);
    if (admit(function, true, &caller) || need_wall(function))
        return -1;
    rs_gptl_lock();
    const struct rs_gptl_name *known = rs_gptl_name_current(name);
    struct rs_gptl_spread spread = rs_gptl_spread_of(known);
    int threads = rs_gptl_thread_count();
    rs_gptl_unlock();
    if (!spread.threads)
        return fail_unknown(function, name, caller);
    *most = spread.wall.max.value;
    *imbalance = fmax(*most - spread.wall.total / threads, 0);
    return 0;
}

RS_EXPORT int GPTLquery(const char *name, int thread, int *count, int *on, double *wall,
                        double *user, double *system, long long *counters, int max_counters)
{
    return gptlquery_(name, &thread, count, on, wall, user, system, counters, &max_counters,
                      RS_GPTL_TERMINATED);
}

RS_EXPORT int GPTLget_wallclock(const char *name, int thread, double *seconds)
{
    return gptlget_wallclock_(name, &thread, seconds, RS_GPTL_TERMINATED);
}

RS_EXPORT int GPTLget_eventvalue(const char *name, const char *event, int thread, double *value)
{
    return gptlget_eventvalue_(name, event, &thread, value, RS_GPTL_TERMINATED, RS_GPTL_TERMINATED);
}

RS_EXPORT int GPTLget_nregions(int thread, int *count)
{
    if (admit(__func__, count, &thread))
        return -1;
    rs_gptl_lock();
    rs_gptl_derive();
    const struct rs_gptl_thread *found = rs_list_get(&rs_gptl.threads, thread);
    *count = found ? (int)found->timers.count : 0;
    rs_gptl_unlock();
    return 0;
}

RS_EXPORT int GPTLget_regionname(int thread, int index, char *name, int size)
{
    if (admit(__func__, name, &thread))
        return -1;
    rs_gptl_lock();
    rs_gptl_derive_new();
    const struct rs_gptl_thread *found = rs_list_get(&rs_gptl.threads, thread);
    const struct rs_gptl_timer *timer = found ? rs_list_get(&found->timers, index) : NULL;
    rs_gptl_unlock();
    if (!timer || size < 0)
        return rs_gptl_fail(RS_GPTL_BAD_QUERY, "%s: thread %d has no timer number %d", __func__,
                            thread, index);
    size_t length = timer->text.length + 1;
    memcpy(name, timer->text.chars, length < (size_t)size ? length : (size_t)size);
    return 0;
}

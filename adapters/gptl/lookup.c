#include "adapters/gptl/lookup.h"

#include "adapters/gptl/derive.h"
#include "adapters/gptl/error.h"
#include "adapters/gptl/thread.h"
#include "adapters/gptl/usage.h"

#include <stdlib.h>

struct rs_gptl_text rs_gptl_cut(struct rs_gptl_text text)
{
    if (rs_gptl_dialect.cuts_long_names && text.length > rs_gptl_dialect.longest_name)
        text.length = rs_gptl_dialect.longest_name;
    return text;
}

typedef char name_buffer[3 * RS_GPTL_LONGEST_NAME + 1];

static struct rs_gptl_text full_name(const struct rs_gptl_thread *thread, struct rs_gptl_text text,
                                     name_buffer buffer)
{
    text = rs_gptl_cut(text);
    if (!rs_gptl.prefix[0] && !thread->prefix[0])
        return text;
    char *end =
        mempcpy(stpcpy(stpcpy(buffer, rs_gptl.prefix), thread->prefix), text.chars, text.length);
    return rs_gptl_cut((struct rs_gptl_text){buffer, end - buffer});
}

struct rs_gptl_timer *rs_gptl_look_up(const struct rs_gptl_thread *thread, struct rs_gptl_text text)
{
    name_buffer buffer;
    uint64_t key[2];
    return rs_gptl_find_hashed(thread, full_name(thread, text, buffer), key);
}

static struct rs_gptl_timer *add_own_timer(struct rs_gptl_thread *thread, struct rs_gptl_text text)
{
    rs_gptl_derive_new();
    struct rs_gptl_name *name = rs_gptl_name_add(text);
    struct rs_gptl_timer *timer = name ? rs_gptl_timer_add(thread, name) : NULL;
    if (!timer)
        return NULL;
    timer->own = true;
    if (rs_gptl_usage_wanted() && !timer->figures.usage)
        timer->figures.usage = calloc(1, sizeof *timer->figures.usage);
    uint64_t key[2];
    rs_gptl_find_hashed(thread, text, key);
    bool filed = rs_list_set(&thread->by_handle, name->id, timer) &&
                 rs_map_put(&thread->by_hash, key[0], key[1], timer);
    return filed ? timer : NULL;
}

struct rs_gptl_timer *rs_gptl_create(struct rs_gptl_thread *thread, struct rs_gptl_text text)
{
    name_buffer buffer;
    struct rs_gptl_text name = full_name(thread, text, buffer);
    if (name.length > rs_gptl_dialect.longest_name) {
        rs_gptl_fail(RS_GPTL_LONG_NAME, "\"%.40s...\" is not timed: a name has at most %zu bytes",
                     name.chars, rs_gptl_dialect.longest_name);
        return NULL;
    }
    rs_gptl_lock();
    struct rs_gptl_timer *timer = add_own_timer(thread, name);
    rs_gptl_unlock();
    if (!timer) {
        rs_gptl_fail_memory();
        return NULL;
    }
    timer->checked = timer->text.chars;
    if (!rs_gptl_same_text(rs_gptl_c_text(timer->name->shown), name))
        rs_gptl_warn(RS_GPTL_UNPRINTABLE_NAME,
                     "a timer's name is empty or has control characters; it is shown as \"%s\"",
                     timer->name->shown);
    return timer;
}

/* A function or a region of Rankscope's own may stand between two timers. */
static const struct rs_gptl_name *parent_of(const struct rs_gptl_timer *under,
                                            const struct rs_region *within)
{
    bool inside = within && within->name && !within->absorbs;
    const struct rs_gptl_name *around = inside ? rs_gptl_name_of_block(within->name) : NULL;
    bool foreign = around && around->block != within->name;
    return foreign || !under->name ? around : under->name;
}

struct rs_gptl_route *rs_gptl_route_here(struct rs_gptl_thread *thread, struct rs_thread *core,
                                         struct rs_gptl_timer *timer)
{
    const struct rs_region *within = core ? core->region : NULL;
    struct rs_gptl_route *route = rs_gptl_route_find(thread, within, timer);
    if (route)
        return route;
    rs_gptl_lock();
    if (core)
        rs_gptl_name_claim(timer->name);
    route = rs_gptl_route_add(timer, parent_of(thread->top, within));
    if (route) {
        route->under = thread->top;
        route->within = within;
        route->depth = thread->top->route->depth + 1;
        route->region = core ? rs_region_child(core, timer->name->block) : NULL;
        rs_map_put(&thread->routes, (uintptr_t)timer, rs_gptl_route_key(thread, within), route);
    }
    rs_gptl_unlock();
    if (!route)
        rs_gptl_fail_memory();
    return route;
}

void rs_gptl_route_follow(const struct rs_gptl_timer *timer, const struct rs_region *innermost)
{
    struct rs_gptl_route *route = timer->route;
    while (innermost && innermost->name != timer->name->block)
        innermost = innermost->parent;
    if (route->moved || !innermost || innermost == route->region)
        return;
    rs_gptl_lock();
    route->parent = parent_of(route->under, innermost->parent);
    route->moved = true;
    rs_gptl_unlock();
}

static uintptr_t handle_of(struct rs_gptl_name *(*name_of)(struct rs_gptl_text),
                           struct rs_gptl_text text)
{
    rs_gptl_lock();
    const struct rs_gptl_name *name = name_of(rs_gptl_cut(text));
    rs_gptl_unlock();
    return name ? name->id : 0;
}

uintptr_t rs_gptl_handle_find(struct rs_gptl_text text)
{
    return handle_of(rs_gptl_name_find, text);
}

uintptr_t rs_gptl_handle_add(struct rs_gptl_text text)
{
    return handle_of(rs_gptl_name_add, text);
}

/* The library's side of GASP's entry points. */
#include "adapters/gasp/call.h"
#include "adapters/gasp/region.h"
#include "adapters/gasp/world.h"
#include "core/slow.h"
#include "core/warn.h"
#include "runtime/runtime.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static gasp_context_t new_context(const struct rankscope_gasp_runtime *runtime)
{
    RS_SLOW_PATH(NULL);
    /* Not from the heap: every thread has to take part in the exit, so this must not fail. */
    static _Thread_local struct _gasp_context_S own;
    own = (struct _gasp_context_S){.runtime = runtime, .on = 1, .busy = true};
    rs_map_init(&own.events);
    rs_map_init(&own.names);
    rs_map_init(&own.user_names);
    rs_map_init(&own.user_tags);
    for (size_t i = 0; i < runtime->tag_count; i++) {
        struct rs_gasp_event *event = rs_gasp_event_named(runtime->tags[i].name);
        if (event)
            rs_map_put(&own.events, runtime->tags[i].value, 0, event);
    }
    runtime->identity(&own.thread, &own.threads);
    return &own;
}

RS_EXPORT gasp_context_t rankscope_gasp_init(const struct rankscope_gasp_runtime *runtime,
                                             int model)
{
    static _Thread_local gasp_context_t context;
    if (model != GASP_MODEL_UPC) {
        if (rs_runtime_thread())
            rs_warn("gasp_model", "GASP: events of model %d are ignored; only UPC's are known",
                    model);
        return NULL;
    }
    if (!context) {
        context = new_context(runtime);
        rs_gasp_join(context);
        context->busy = false;
    }
    return context;
}

RS_EXPORT int rankscope_gasp_control(gasp_context_t context, int on)
{
    if (!context)
        return 1;
    int before = context->on;
    context->on = on;
    return before;
}

/* The last tag of the range takes all names for which no other is left. */
RS_EXPORT unsigned rankscope_gasp_create_event(gasp_context_t context, const char *name)
{
    if (!context)
        return 0;
    RS_SLOW_PATH(NULL);
    name = rs_gasp_name(name);
    size_t length = strnlen(name, RS_NAME_LIMIT);
    uint64_t hash = rs_hash_text(0, name, length);
    unsigned first = context->runtime->first_user_tag, last = context->runtime->last_user_tag;
    uintptr_t number = (uintptr_t)rs_map_get(&context->user_tags, hash, length);
    if (number)
        return first + (unsigned)number - 1;

    unsigned tag = first + context->user_names.count;
    char *copy = tag < last ? strndup(name, length) : NULL;
    if (!copy || !rs_map_put(&context->user_names, tag, 0, copy)) {
        free(copy);
        rs_warn("gasp_user_events", "GASP: user events beyond the first %u are summed as (other)",
                context->user_names.count);
        return last;
    }
    rs_map_put(&context->user_tags, hash, length, (void *)(uintptr_t)context->user_names.count);
    return tag;
}

static void user_event(gasp_context_t context, struct rs_thread *thread, unsigned tag, int type)
{
    const char *name = rs_map_get(&context->user_names, tag, 0);
    if (!name && tag == context->runtime->last_user_tag)
        name = "(other)";
    if (name)
        rs_gasp_region(context, thread, tag, type, name, (struct rs_gasp_place){0});
    else
        rs_warn("gasp_tag",
                "GASP: events with the unknown tag %u are ignored. Was rankscope_gasp.c compiled "
                "with this runtime's gasp_upc.h, and the event created on this thread?",
                tag);
}

static void end_early(void)
{
    rs_runtime_end_early(RS_STATE_ABORTED);
    rs_runtime_say_records_stay("the program called upc_global_exit");
}

static void measure(gasp_context_t context, struct rs_thread *thread, unsigned tag,
                    struct rs_gasp_event *event, int type, struct rs_gasp_place place,
                    va_list arguments)
{
    if (!event)
        user_event(context, thread, tag, type);
    else if (event->rule == RS_GASP_FUNCTION)
        rs_gasp_region(context, thread, tag, type, rs_gasp_name(va_arg(arguments, const char *)),
                       place);
    else if (event->rule == RS_GASP_LOOP)
        rs_gasp_region(context, thread, tag, type, event->function.name, place);
    else if (event->rule == RS_GASP_ABORT)
        end_early();
    else if (type == GASP_END)
        rs_gasp_call_end(context, thread, tag);
    else if (context->on)
        rs_gasp_call_start(context, thread, tag, event, type == GASP_ATOMIC, place, arguments);
}

RS_EXPORT void rankscope_gasp_notify(gasp_context_t context, unsigned tag, int type,
                                     const char *file, int line, va_list arguments)
{
    if (!context || context->busy)
        return;
    context->busy = true;
    int saved = errno;
    struct rs_gasp_event *event = rs_map_get(&context->events, tag, 0);
    struct rs_thread *thread = rs_runtime_thread();
    bool exits = event && event->rule == RS_GASP_EXIT;
    if (exits && type != GASP_START)
        rs_gasp_exit(context);
    else if (thread && !exits)
        measure(context, thread, tag, event, type,
                (struct rs_gasp_place){file, line > 0 ? line : 0}, arguments);
    errno = saved;
    context->busy = exits && type != GASP_START; /* nothing counts after the exit */
}

#include "adapters/annotations/range.h"

#include "adapters/annotations/naming.h"
#include "core/arena.h"
#include "core/symbol.h"
#include "core/warn.h"
#include "runtime/runtime.h"

#include <stdatomic.h>

enum { MOST_OPEN = 16000 };

static struct rs_pushed no_stack;
#define NO_STACK \
    { \
        &no_stack, &no_stack, &no_stack, 0, 0 \
    }
RS_THREAD_LOCAL struct rs_range_stack rs_range_stack = NO_STACK;

static atomic_bool starts_rankscope;

bool rs_ranges_wanted(void)
{
    starts_rankscope = rs_setting_asks_for(RS_SETTING_ANNOTATIONS, "always");
    return !rs_setting_asks_for(RS_SETTING_ENABLE, "off") &&
           !rs_setting_asks_for(RS_SETTING_ANNOTATIONS, "off") && !rs_is_spare_copy();
}

static struct rs_thread *measured_thread(void)
{
    return rs_self || starts_rankscope || rs_runtime_enabled() ? rs_runtime_thread() : NULL;
}

const struct rs_name_block *rs_range_open_text(const char *text)
{
    struct rs_thread *thread = measured_thread();
    if (!thread)
        return NULL;
    size_t length = rs_label_fit(&text);
    rs_start_named(thread, text, length, rs_range_name);
    return thread->region->name;
}

const struct rs_name_block *rs_range_open_label(struct rs_label *label)
{
    if (!label)
        return rs_range_open_text(NULL);
    struct rs_thread *thread = measured_thread();
    if (!thread)
        return NULL;
    if (!label->name)
        label->name = rs_range_name(thread, label->text, strlen(label->text));
    rankscope_start_handle((rankscope_handle)label->name);
    return thread->region->name;
}

static void warn_of_stray_end(void)
{
    rs_warn("nesting", "a range of Kokkos, NVTX or PerfStubs was ended but is not open in that "
                       "thread, so the end was ignored");
}

void rs_range_stop(const struct rs_name_block *name)
{
    if (!name || !rs_self)
        return;
    const struct rs_region *region = rs_self->region;
    while (region->parent && region->name != name)
        region = region->parent;
    if (region->parent)
        rankscope_stop_handle((rankscope_handle)name);
    else
        warn_of_stray_end();
}

/* The stack's memory goes to the next thread. */
static void end_thread(struct rs_thread *thread)
{
    (void)thread;
    rs_range_stack = (struct rs_range_stack)NO_STACK;
}

static bool make_stack(struct rs_range_stack *stack)
{
    static struct rs_source source = {.name = "annotations", .thread_end = end_thread};
    struct rs_thread *thread = measured_thread();
    if (!thread)
        return false;
    rs_source_add(&source);
    void **memory = &thread->state[source.slot];
    if (!*memory)
        *memory = rs_arena_allocate((MOST_OPEN + 2) * sizeof(struct rs_pushed));
    if (!*memory)
        return false;
    stack->top = stack->bottom = *memory;
    stack->last = stack->bottom + MOST_OPEN;
    return true;
}

bool rs_range_make_room(void)
{
    struct rs_range_stack *stack = &rs_range_stack;
    if (stack->bottom == &no_stack) {
        bool is_made = make_stack(stack);
        stack->early += !is_made;
        return is_made;
    }
    if (stack->excess++ == 0) {
        stack->top = ++stack->last;
        rs_warn("nesting",
                "over %d ranges of Kokkos, NVTX or PerfStubs are open in one thread, so further "
                "ones are not timed. Look for a push that has no pop",
                MOST_OPEN);
    }
    return false;
}

void rs_range_push_any(const void *owner, const char *text)
{
    if (rs_range_has_room())
        rs_range_push(owner, rs_range_open_text(text));
}

void rs_range_open_pushed(const char *text)
{
    struct rs_pushed *pushed = rs_range_stack.top;
    pushed->name = rs_range_open_text(text);
}

static bool is_named(const struct rs_name_block *name, const char *text)
{
    size_t length = rs_label_fit(&text);
    return !name || rs_range_is_named(name, text, length);
}

void rs_range_pop_any(const void *owner, const struct rs_label *label, const char *text)
{
    struct rs_range_stack *stack = &rs_range_stack;
    text = label ? label->text : text;
    if (stack->excess) {
        if (--stack->excess == 0)
            stack->top = --stack->last;
        return;
    }
    struct rs_pushed *entry = stack->top;
    while (entry != stack->bottom &&
           (entry->owner != owner || (text && !is_named(entry->name, text))))
        entry--;
    if (entry == stack->bottom) {
        if (stack->early)
            stack->early--;
        else if (rs_self)
            warn_of_stray_end();
        return;
    }
    const struct rs_name_block *name = entry->name;
    for (; entry != stack->top; entry++)
        entry[0] = entry[1];
    stack->top--;
    if (name)
        rankscope_stop_handle((rankscope_handle)name);
}

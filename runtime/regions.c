/* The timers of rankscope.h. */
#include "runtime/regions.h"

#include "core/warn.h"
#include "rankscope.h"
#include "runtime/runtime.h"

#include <string.h>

enum { SHOWN_LIMIT = 200, UNCOUNTED = RS_NAME_LIMIT + 1 };

/* What rankscope_register gives when nothing is measured. Its address is all that matters. */
static const struct rs_name_block unmeasured;

static __attribute__((cold)) int refuse_name(void)
{
    rs_warn("region name",
            "a region's name must have 1 to %d bytes, and no name or handle may be NULL; "
            "other regions are not timed",
            RS_NAME_LIMIT);
    return -1;
}

/* 0 for a bad name. A counted one ends early at a NUL, as Fortran programs often append one. */
static size_t counted_length(const char *name, size_t length)
{
    length = name ? strnlen(name, length) : 0;
    return length <= RS_NAME_LIMIT ? length : 0;
}

/* Both faults share a topic, because one misplaced stop gives the first and then the second. */
static int stop_anywhere(struct rs_thread *thread, const struct rs_name_block *name,
                         const char *text, size_t length, uint64_t now)
{
    const struct rs_region *inner = thread->region;
    while (inner->automatic)
        inner = inner->parent;
    int shown = length < SHOWN_LIMIT ? (int)length : SHOWN_LIMIT;
    switch (rs_region_stop(thread, name, now)) {
    case RS_STOP_CROSSED:
        rs_warn("nesting",
                "region \"%.*s\" was stopped while \"%.*s\" was still open inside it, so that was "
                "closed too. Look for a return between its start and its stop",
                shown, text, SHOWN_LIMIT, inner->name->text);
        return 0;
    case RS_STOP_NOT_OPEN:
        rs_warn("nesting",
                "region \"%.*s\" was stopped but is not open in that thread, so the "
                "stop was ignored",
                shown, text);
        return -1;
    default:
        return 0;
    }
}

static int enter(struct rs_thread *thread, struct rs_region *region)
{
    rs_region_correct_guess(thread, region);
    rs_region_enter(thread, region, rs_ticks());
    return 0;
}

/* A name's address only suggests a node, since the program may reuse its buffer. */
RS_INLINE struct rs_region **recent_slot(struct rs_thread *thread, const char *name)
{
    uint64_t hash = ((uintptr_t)name ^ (uintptr_t)thread->region) * RS_GOLDEN;
    return &thread->recent_regions[hash / (UINT64_MAX / RS_RECENT_REGIONS + 1)];
}

RS_INLINE bool is_named(const struct rs_region *region, const char *name, size_t length)
{
    return length && region->name && strncmp(region->name->text, name, length) == 0 &&
           !region->name->text[length];
}

RS_INLINE int start_named(struct rs_thread *thread, const char *text, size_t length,
                          rs_namer *name_of)
{
    struct rs_region **recent = recent_slot(thread, text);
    struct rs_region *region = *recent;
    if (RS_UNLIKELY(!region || region->parent != thread->region ||
                    !is_named(region, text, length))) {
        region = rs_region_child(thread, name_of(thread, text, length));
        if (region != thread->region && !region->absorbs)
            *recent = region;
    }
    return enter(thread, region);
}

int rs_start_named(struct rs_thread *thread, const char *text, size_t length, rs_namer *name_of)
{
    return start_named(thread, text, length, name_of);
}

RS_EXPORT int rankscope_start_n(const char *name, size_t length)
{
    struct rs_thread *thread = rs_runtime_thread();
    if (RS_UNLIKELY(!thread))
        return 0;
    length = counted_length(name, length);
    return RS_LIKELY(length) ? start_named(thread, name, length, rs_region_name) : refuse_name();
}

RS_EXPORT int rankscope_stop_n(const char *name, size_t length)
{
    struct rs_thread *thread = rs_runtime_thread();
    if (RS_UNLIKELY(!thread))
        return 0;
    uint64_t now = rs_ticks();
    length = counted_length(name, length);
    if (RS_LIKELY(is_named(thread->region, name, length))) {
        rs_region_leave(thread, now);
        return 0;
    }
    if (!length)
        return refuse_name();
    const struct rs_name_block *known = thread->region->absorbs ? NULL : rs_name_find(name, length);
    return stop_anywhere(thread, known, name, length, now);
}

RS_EXPORT int rankscope_start(const char *name)
{
    struct rs_region *child = rs_guessed_child();
    if (RS_UNLIKELY(!child || !name || !*name || strcmp(name, child->name->text) != 0))
        return rankscope_start_n(name, UNCOUNTED);
    return rs_open_guessed(child);
}

RS_EXPORT int rankscope_stop(const char *name)
{
    const struct rs_name_block *open = rs_name_to_close();
    if (RS_UNLIKELY(!open || !name || !*name || strcmp(name, open->text) != 0))
        return rankscope_stop_n(name, UNCOUNTED);
    rs_region_close(rs_self, rs_counter_ticks());
    return 0;
}

RS_EXPORT rankscope_handle rankscope_register_n(const char *name, size_t length)
{
    struct rs_thread *thread = rs_runtime_thread();
    if (!thread)
        return (rankscope_handle)&unmeasured;
    length = counted_length(name, length);
    if (!length) {
        refuse_name();
        return NULL;
    }
    return (rankscope_handle)rs_region_name(thread, name, length);
}

RS_EXPORT rankscope_handle rankscope_register(const char *name)
{
    return rankscope_register_n(name, UNCOUNTED);
}

static RS_NOINLINE int start_name(const struct rs_name_block *name)
{
    struct rs_thread *thread = rs_runtime_thread();
    if (RS_UNLIKELY(!thread || name == &unmeasured))
        return 0;
    if (RS_UNLIKELY(!name))
        return refuse_name();
    return enter(thread, rs_region_child(thread, name));
}

static RS_NOINLINE int stop_name(const struct rs_name_block *name)
{
    struct rs_thread *thread = rs_runtime_thread();
    if (RS_UNLIKELY(!thread || name == &unmeasured))
        return 0;
    if (RS_UNLIKELY(!name))
        return refuse_name();
    uint64_t now = rs_ticks();
    if (RS_UNLIKELY(name != thread->region->name))
        return stop_anywhere(thread, name, name->text, strlen(name->text), now);
    rs_region_leave(thread, now);
    return 0;
}

RS_EXPORT int rankscope_start_handle(rankscope_handle handle)
{
    const struct rs_name_block *name = (const struct rs_name_block *)handle;
    struct rs_region *child = rs_guessed_child();
    return RS_LIKELY(child && child->name == name) ? rs_open_guessed(child) : start_name(name);
}

RS_EXPORT int rankscope_stop_handle(rankscope_handle handle)
{
    const struct rs_name_block *name = (const struct rs_name_block *)handle;
    if (RS_UNLIKELY(!name || name != rs_name_to_close()))
        return stop_name(name);
    rs_region_close(rs_self, rs_counter_ticks());
    return 0;
}

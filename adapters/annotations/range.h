/* Ranges that a program marks for other tools, as regions. Thread-safe; errno is kept.
 *
 * Many programs carry them unawares, so by default they do not start Rankscope: they count once MPI
 * or a region of the program's own has. Any text is a name: a NULL or empty one is "(unnamed)", and
 * a long one is cut. */
#ifndef RS_ADAPTERS_ANNOTATIONS_RANGE_H
#define RS_ADAPTERS_ANNOTATIONS_RANGE_H

#include "adapters/annotations/label.h"
#include "rankscope.h"
#include "runtime/regions.h"

#include <string.h>

/* Whether to attach to a library that asks for its tool now. Call this within a slow path. */
bool rs_ranges_wanted(void);

/* A thread's pushed ranges. Each `owner`, which is any address, pops only its own. */
struct rs_pushed {
    const struct rs_name_block *name;
    const void *owner;
};

extern RS_THREAD_LOCAL struct rs_range_stack {
    struct rs_pushed *top; /* the latest; below the first is one without an owner */
    struct rs_pushed *last, *bottom;
    uint64_t early;  /* open ranges that were pushed before anything measured */
    uint64_t excess; /* and beyond the last entry, for which one more without an owner stands */
} rs_range_stack RS_LOCAL;

/* Slow paths of the functions below. */
const struct rs_name_block *rs_range_open_text(const char *text);
const struct rs_name_block *rs_range_open_label(struct rs_label *label);
bool rs_range_make_room(void);
void rs_range_push_any(const void *owner, const char *text);
void rs_range_open_pushed(const char *text);
void rs_range_pop_any(const void *owner, const struct rs_label *label, const char *text);

/* These start a region and return its name, or NULL if nothing is measured. */
RS_INLINE const struct rs_name_block *rs_range_start(const char *text)
{
    struct rs_region *child = rs_guessed_child();
    if (RS_UNLIKELY(!child || !text || !*text || strcmp(text, child->name->text) != 0))
        return rs_range_open_text(text);
    rs_open_guessed(child);
    return child->name;
}

RS_INLINE const struct rs_name_block *rs_range_start_label(struct rs_label *label)
{
    struct rs_region *child = rs_guessed_child();
    if (RS_UNLIKELY(!child || !label || child->name != label->name))
        return rs_range_open_label(label);
    rs_open_guessed(child);
    return child->name;
}

/* Stops what one of those returned. Any other value is safe to pass. */
void rs_range_stop(const struct rs_name_block *name);

/* A push is `if (rs_range_has_room()) rs_range_push(owner, rs_range_start_label(label))`. */
RS_INLINE bool rs_range_has_room(void)
{
    return RS_LIKELY(rs_range_stack.top != rs_range_stack.last) || rs_range_make_room();
}

RS_INLINE void rs_range_push(const void *owner, const struct rs_name_block *name)
{
    rs_range_stack.top[1] = (struct rs_pushed){name, owner};
    rs_range_stack.top++;
}

/* A whole push. It stores first, so that little has to be kept across the comparison. */
RS_INLINE void rs_range_push_text(const void *owner, const char *text)
{
    struct rs_region *child = rs_guessed_child();
    if (RS_UNLIKELY(!child || !text || !*text || rs_range_stack.top == rs_range_stack.last)) {
        rs_range_push_any(owner, text);
        return;
    }
    rs_range_push(owner, child->name);
    if (RS_LIKELY(strcmp(text, child->name->text) == 0))
        rs_open_guessed(child);
    else
        rs_range_open_pushed(text);
}

RS_INLINE bool rs_range_pop_innermost(const void *owner, const struct rs_pushed *top)
{
    if (RS_UNLIKELY(top->owner != owner))
        return false;
    const struct rs_name_block *open = rs_name_to_close();
    if (RS_UNLIKELY(!open || open != top->name))
        return false;
    rs_range_stack.top--;
    rs_region_close(rs_self, rs_counter_ticks());
    return true;
}

/* Stops the owner's latest range. */
RS_INLINE void rs_range_pop(const void *owner)
{
    if (RS_UNLIKELY(!rs_range_pop_innermost(owner, rs_range_stack.top)))
        rs_range_pop_any(owner, NULL, NULL);
}

/* Stops the owner's latest range of this label. */
RS_INLINE void rs_range_pop_label(const void *owner, const struct rs_label *label)
{
    const struct rs_pushed *top = rs_range_stack.top;
    if (RS_UNLIKELY(top->name != label->name || !rs_range_pop_innermost(owner, top)))
        rs_range_pop_any(owner, label, NULL);
}

/* The same by its text. */
RS_INLINE void rs_range_pop_text(const void *owner, const char *text)
{
    const struct rs_pushed *top = rs_range_stack.top;
    if (RS_UNLIKELY(!top->name || !text || strcmp(text, top->name->text) != 0 ||
                    !rs_range_pop_innermost(owner, top)))
        rs_range_pop_any(owner, NULL, text ? text : "");
}

#endif

/* The usual case of starting and stopping a region. Where these give NULL, an entry point hands the
 * work on to the functions of rankscope.h. */
#ifndef RS_RUNTIME_REGIONS_H
#define RS_RUNTIME_REGIONS_H

#include "core/region.h"

RS_INLINE struct rs_region *rs_guessed_child(void)
{
    return RS_LIKELY(rs_self) && rs_regions_are_plain() ? rs_region_guess(rs_self) : NULL;
}

RS_INLINE int rs_open_guessed(struct rs_region *child)
{
    struct rs_thread *thread = rs_self;
    child->parent->last_child = child;
    rs_region_open(thread, child, rs_counter_ticks());
    return 0;
}

RS_INLINE const struct rs_name_block *rs_name_to_close(void)
{
    bool usual =
        RS_LIKELY(rs_self) && rs_regions_are_plain() && RS_LIKELY(!rs_self->region->recursion);
    return usual ? rs_self->region->name : NULL;
}

/* rankscope_start_n for a good text, with a function that stands in for rs_region_name. */
typedef struct rs_name_block *rs_namer(struct rs_thread *thread, const char *text, size_t length);
int rs_start_named(struct rs_thread *thread, const char *text, size_t length, rs_namer *name_of);

#endif

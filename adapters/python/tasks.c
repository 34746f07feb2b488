/* For Python's regions that stay open across an await or a yield. The tree of regions has room for
 * one task at a time, so the package takes such a region off it while other tasks use it. */
#include "core/region.h"
#include "runtime/runtime.h"

#include <string.h>

/* One entry of a region. The caller keeps it, and starts it as zeros. */
struct rs_task_entry {
    struct rs_region *home; /* where it was entered and counted; NULL for a recursive entry */
    uint64_t began, left;
};

RS_EXPORT void rankscope_private_suspend(const char *name, struct rs_task_entry *entry, int ends);
RS_EXPORT void rankscope_private_resume(const char *name, struct rs_task_entry *entry);

/* Leaves the innermost region, which must be `name`, for now or for good. */
void rankscope_private_suspend(const char *name, struct rs_task_entry *entry, int ends)
{
    struct rs_thread *thread = rs_runtime_thread();
    struct rs_region *region = thread ? thread->region : NULL;
    if (!region || !region->parent || !(region->absorbs || strcmp(region->name->text, name) == 0))
        return;
    __atomic_fetch_or(&((struct rs_name_block *)region->name)->flags, RS_NAME_OVERLAPPED,
                      __ATOMIC_RELAXED);
    struct rs_region_row *row = region->row;
    if (!entry->left && !region->recursion)
        *entry = (struct rs_task_entry){.home = region, .began = row->started};
    entry->left = rs_ticks();
    uint64_t min = row->min, max = row->max;
    rs_region_leave(thread, entry->left);
    row->min = min;
    row->max = max;
    if (!ends || !entry->home)
        return;
    row = entry->home->row;
    uint64_t ticks = rs_elapsed(entry->began, entry->left);
    row->min = ticks < row->min ? ticks : row->min;
    row->max = ticks > row->max ? ticks : row->max;
}

/* Goes on under the innermost region. The time since it was left goes to where it was entered. */
void rankscope_private_resume(const char *name, struct rs_task_entry *entry)
{
    struct rs_thread *thread = rs_runtime_thread();
    size_t length = strlen(name);
    if (!thread || !length || length > RS_NAME_LIMIT)
        return;
    struct rs_region *region = rs_region_child_named(thread, name, length);
    uint64_t now = rs_ticks();
    rs_region_enter(thread, region, now);
    region->row->count--;
    /* A generator may go on in another thread, and a row has one writer. */
    if (entry->home && entry->home->row->block.thread != thread->number)
        entry->home = region;
    if (entry->home)
        entry->home->row->ticks += rs_elapsed(entry->left, now);
}

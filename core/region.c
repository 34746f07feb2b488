#include "core/region.h"

#include "core/arena.h"
#include "core/record.h"
#include "core/slow.h"

#include <string.h>

/* A node whose row is not in the record: the root, or one for which there was no room at all. */
struct unrecorded_region {
    struct rs_region region;
    struct rs_region_row row;
};

struct rs_region *rs_region_new_root(void)
{
    struct unrecorded_region *root = rs_arena_allocate(sizeof *root);
    if (!root)
        return NULL;
    root->region.row = &root->row;
    return &root->region;
}

static struct rs_region *new_recorded(const struct rs_thread *thread,
                                      const struct rs_name_block *name, enum rs_room room)
{
    const struct rs_region_row initial = {
        .block = {.kind = RS_BLOCK_REGION, .thread = thread->number},
        .name = name->block.id,
        .parent = thread->region->id,
        .min = UINT64_MAX,
    };
    struct rs_region *region = initial.name ? rs_arena_allocate(sizeof *region) : NULL;
    if (region)
        region->row = rs_record_append(&initial, sizeof initial, sizeof initial, room);
    if (!region || !region->row) {
        rs_arena_release(region, sizeof *region);
        return NULL;
    }
    region->id = region->row->block.id;
    return region;
}

static struct rs_region *adopt(struct rs_thread *thread, struct rs_region *region,
                               const struct rs_name_block *name)
{
    region->name = name;
    region->parent = thread->region;
    region->depth = thread->region->depth + 1;
    region->best_own_ticks = UINT64_MAX;
    rs_map_put(&thread->regions, (uintptr_t)thread->region, (uintptr_t)name, region);
    return region;
}

static struct rs_region *other_child(struct rs_thread *thread)
{
    const struct rs_name_block *name = rs_name_other();
    struct rs_region *region =
        rs_map_get(&thread->regions, (uintptr_t)thread->region, (uintptr_t)name);
    if (region)
        return region;
    region = new_recorded(thread, name, RS_ROOM_SPARE);
    if (!region) {
        region = rs_region_new_root();
        if (!region)
            return thread->region;
        region->id = thread->region->id;
    }
    region->absorbs = true;
    return adopt(thread, region, name);
}

bool rs_region_settle(struct rs_thread *thread)
{
    const struct rs_region *before = thread->region;
    RS_NOTIFY(settle, (thread));
    return thread->region != before;
}

struct rs_region *rs_region_add(struct rs_thread *thread, const struct rs_name_block *name)
{
    struct rs_region *known =
        rs_region_settle(thread)
            ? rs_map_get(&thread->regions, (uintptr_t)thread->region, (uintptr_t)name)
            : NULL;
    if (known)
        return known;
    struct rs_region *parent = thread->region;
    if (parent->absorbs)
        return parent;
    if (name == parent->name) {
        rs_map_put(&thread->regions, (uintptr_t)parent, (uintptr_t)name, parent);
        return parent;
    }
    RS_SLOW_PATH(NULL);
    bool fits = parent->depth < RS_REGION_DEPTH_LIMIT && !(name->flags & RS_NAME_OTHER) &&
                !rs_record_is_full();
    struct rs_region *region = fits ? new_recorded(thread, name, RS_ROOM_ORDINARY) : NULL;
    return region ? adopt(thread, region, name) : other_child(thread);
}

struct rs_name_block *rs_region_known_name(struct rs_thread *thread, const char *text,
                                           size_t length)
{
    /* Names share the map with nodes: a length is never a name's address. */
    struct rs_name_block *name =
        rs_map_get(&thread->regions, rs_hash_text(0, text, length), length);
    return name && strncmp(name->text, text, length) == 0 ? name : NULL;
}

struct rs_name_block *rs_region_name(struct rs_thread *thread, const char *text, size_t length)
{
    struct rs_name_block *name = rs_region_known_name(thread, text, length);
    if (!name) {
        name = rs_name_of_text(text, length);
        if (!(name->flags & RS_NAME_OTHER))
            rs_map_put(&thread->regions, rs_hash_text(0, text, length), length, name);
    }
    return name;
}

struct rs_region *rs_region_child_named(struct rs_thread *thread, const char *text, size_t length)
{
    return rs_region_child(thread, rs_region_name(thread, text, length));
}

void rs_region_notify(struct rs_thread *thread, bool entering, uint64_t now)
{
    if (entering) {
        RS_NOTIFY(region_enter, (thread, thread->region, now));
    } else {
        RS_NOTIFY(region_leave, (thread, thread->region, now));
    }
}

enum rs_stop rs_region_stop(struct rs_thread *thread, const struct rs_name_block *name,
                            uint64_t now)
{
    /* An "(other)" node has forgotten its entries' names, so any stop matches. */
    enum rs_stop outcome = RS_STOP_CLEAN;
    const struct rs_region *target = thread->region;
    for (; target->parent && target->name != name && !target->absorbs; target = target->parent)
        if (!target->automatic)
            outcome = RS_STOP_CROSSED;
    if (!target->parent)
        return RS_STOP_NOT_OPEN;

    while (thread->region != target)
        rs_region_leave(thread, now);
    rs_region_leave(thread, now);
    return outcome;
}

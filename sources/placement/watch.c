#include "sources/placement/watch.h"

#include "core/record.h"
#include "sources/placement/kernel.h"

#include <stdlib.h>

static struct rs_watched_thread *new_watch(const struct rs_thread *thread, size_t words)
{
    struct rs_watched_thread *watch = calloc(1, sizeof *watch);
    if (!watch)
        return NULL;
    union {
        struct rs_place_row row;
        char widest[sizeof(struct rs_place_row) + RS_CPUSET_WORDS * sizeof(struct rs_place_word)];
    } empty;
    memset(&empty, 0, sizeof empty);
    empty.row.block = (struct rs_block){.kind = RS_BLOCK_PLACE, .thread = thread->number};
    empty.row.cpu = -1;
    size_t size = sizeof empty.row + words * sizeof *empty.row.words;
    watch->words = words;
    watch->row = rs_record_append(&empty, size, size, RS_ROOM_RESERVE);
    if (watch->row)
        return watch;
    free(watch);
    return NULL;
}

/* Returns whether the binding has changed. */
static bool note_binding(struct rs_watched_thread *watch, const struct rs_cpuset *binding)
{
    bool changed = false;
    for (size_t i = 0; i < watch->words; i++) {
        changed |= watch->row->words[i].binding != binding->words[i];
        watch->row->words[i].binding = binding->words[i];
    }
    return changed;
}

struct rs_watched_thread *rs_watch_begin(struct rs_thread *thread)
{
    struct rs_cpuset binding;
    size_t words = rs_binding_get(thread->tid, &binding);
    struct rs_watched_thread *watch = thread->state[rs_placement_source.slot];
    if (!watch)
        watch = thread->state[rs_placement_source.slot] = new_watch(thread, words);
    if (!watch)
        return NULL;
    watch->tid = thread->tid;
    watch->core = -1;
    watch->young = true;
    memcpy(watch->earlier, watch->row->usage, sizeof watch->earlier);
    memset(watch->origin, 0, sizeof watch->origin);
    watch->row->flags |= RS_PLACE_STALE;
    note_binding(watch, &binding);
    return watch;
}

void rs_watch_see(struct rs_watched_thread *watch, int cpu)
{
    if (cpu < 0 || (size_t)cpu / 64 >= watch->words)
        return;
    watch->row->cpu = cpu;
    watch->row->words[cpu / 64].seen |= UINT64_C(1) << cpu % 64;
}

static void note_look(struct rs_watched_thread *watch, const struct rs_look *look,
                      const struct rs_cpuset *binding)
{
    /* A runtime that binds its new thread moves it once, before it has done any work. */
    if (note_binding(watch, binding) && watch->young)
        watch->origin[RS_USAGE_MIGRATIONS] = look->usage[RS_USAGE_MIGRATIONS];
    watch->young = false;

    for (int i = 0; i < RS_USAGES; i++)
        if (look->usage[i] >= watch->origin[i])
            watch->row->usage[i] = watch->earlier[i] + look->usage[i] - watch->origin[i];
    watch->row->flags |= look->unknown;
    /* A sleeping thread stays filed under its old CPU until it wakes. */
    if (look->cpu >= 0 && look->cpu < RS_MAX_CPUS && rs_cpuset_has(binding, look->cpu))
        rs_watch_see(watch, look->cpu);
}

bool rs_watch_update(struct rs_watched_thread *watch)
{
    struct rs_look look;
    struct rs_cpuset binding;
    if (!rs_look_at(watch->tid, &look) || !rs_binding_get(watch->tid, &binding))
        return false;
    note_look(watch, &look, &binding);
    return true;
}

void rs_watch_restart(struct rs_watched_thread *watch, bool usage_too)
{
    struct rs_look look;
    struct rs_cpuset binding;
    if (!rs_look_at(watch->tid, &look) || !rs_binding_get(watch->tid, &binding))
        return;
    if (usage_too) {
        memcpy(watch->origin, look.usage, sizeof watch->origin);
        memset(watch->earlier, 0, sizeof watch->earlier);
    }
    bool yet_to_move =
        look.cpu >= 0 && look.cpu < RS_MAX_CPUS && !rs_cpuset_has(&binding, look.cpu);
    watch->origin[RS_USAGE_MIGRATIONS] = look.usage[RS_USAGE_MIGRATIONS] + yet_to_move;
    watch->row->usage[RS_USAGE_MIGRATIONS] = watch->earlier[RS_USAGE_MIGRATIONS];
    bool is_first_life = !watch->earlier[RS_USAGE_USER_NS] && !watch->earlier[RS_USAGE_SYSTEM_NS];
    for (size_t i = 0; is_first_life && i < watch->words; i++)
        watch->row->words[i].seen = 0;
    watch->young = false;
    note_look(watch, &look, &binding);
}

void rs_watch_end(struct rs_watched_thread *watch)
{
    if (rs_watch_update(watch))
        watch->row->flags &= ~RS_PLACE_STALE;
    watch->tid = 0;
}

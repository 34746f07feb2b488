#include "core/call.h"

#include "core/arena.h"
#include "core/module.h"
#include "core/record.h"
#include "core/slow.h"

#include <string.h>

/* A site whose rows are not in the record. */
struct unrecorded_site {
    struct rs_site site;
    struct rs_call_row row;
    struct rs_sizes_row sizes;
};

/* What one thread keeps for one function. Members are made on first need. */
struct function_use {
    struct rs_sizes_row *sizes;
    struct rs_site *other, *muted;
};

uint64_t rs_site_era;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rs_map places; /* site blocks, which threads and regions share */

void rs_sites_unstamp(void)
{
    /* By more than any two functions' addresses differ. */
    __atomic_fetch_add(&rs_site_era, UINT64_C(1) << 32, __ATOMIC_SEQ_CST);
}

/* Absorbs what is measured when memory has run out. Threads may race on it: nobody reads it. */
static struct rs_site *site_of_last_resort(struct rs_function *function)
{
    static struct unrecorded_site lost;
    rs_record_flag(RS_RECORD_DROPPED);
    lost.site = (struct rs_site){
        .row = &lost.row, .sizes = &lost.sizes, .muted = true, .function = function};
    return &lost.site;
}

static uint32_t function_id(struct rs_function *function)
{
    RS_SLOW_PATH(&lock);
    const struct rs_function_block head = {.block.kind = RS_BLOCK_FUNCTION,
                                           .category = function->category};
    const struct rs_block *block = NULL;
    if (!function->id)
        block = rs_record_append_text(&head, offsetof(struct rs_function_block, name),
                                      function->name, NULL, RS_ROOM_RESERVE);
    if (block)
        function->id = block->id;
    return function->id;
}

static struct function_use *use_of(struct rs_thread *thread, const struct rs_function *function)
{
    struct function_use *use = rs_map_get(&thread->functions, (uintptr_t)function, 0);
    if (use)
        return use;
    use = rs_arena_allocate(sizeof *use);
    if (use && !rs_map_put(&thread->functions, (uintptr_t)function, 0, use)) {
        rs_arena_release(use, sizeof *use);
        return NULL;
    }
    return use;
}

/* NULL if there is no room for them. */
static struct function_use *use_with_sizes(struct rs_thread *thread, struct rs_function *function)
{
    struct function_use *use = use_of(thread, function);
    if (use && !use->sizes) {
        const struct rs_sizes_row sizes = {
            .block = {.kind = RS_BLOCK_SIZES, .thread = thread->number},
            .function = function_id(function)};
        if (sizes.function)
            use->sizes = rs_record_append(&sizes, sizeof sizes, sizeof sizes, RS_ROOM_RESERVE);
    }
    return use && use->sizes ? use : NULL;
}

static struct rs_site *new_site(struct rs_thread *thread, struct rs_function *function,
                                uint32_t place, enum rs_room room)
{
    const struct function_use *use = use_with_sizes(thread, function);
    struct rs_site *site = use ? rs_arena_allocate(sizeof *site) : NULL;
    if (!site)
        return NULL;
    const struct rs_call_row row = {
        .block = {.kind = RS_BLOCK_CALL, .thread = thread->number},
        .function = use->sizes->function,
        .site = place,
        .region = place ? thread->region->id : 0,
        .min = UINT64_MAX,
    };
    *site = (struct rs_site){.row = rs_record_append(&row, sizeof row, sizeof row, room),
                             .sizes = use->sizes,
                             .sample_below = UINT64_MAX,
                             .function = function};
    if (!site->row) {
        rs_arena_release(site, sizeof *site);
        return NULL;
    }
    site->id = site->row->block.id;
    site->successor = site->former_successor = site;
    return site;
}

struct rs_site *rs_site_muted(struct rs_thread *thread, struct rs_function *function)
{
    struct function_use *use = rs_map_get(&thread->functions, (uintptr_t)function, 0);
    if (use && use->muted)
        return use->muted;
    RS_SLOW_PATH(NULL);
    use = use_of(thread, function);
    struct unrecorded_site *muted = use ? rs_arena_allocate(sizeof *muted) : NULL;
    if (!muted)
        return site_of_last_resort(function);
    muted->site = (struct rs_site){
        .row = &muted->row, .sizes = &muted->sizes, .muted = true, .function = function};
    return use->muted = &muted->site;
}

/* It is filed under no key, or the map would grow without bound. */
static struct rs_site *other_site(struct rs_thread *thread, struct rs_function *function)
{
    struct function_use *use = use_of(thread, function);
    if (use && !use->other)
        use->other = new_site(thread, function, 0, RS_ROOM_RESERVE);
    if (use && use->other)
        return use->other;
    rs_record_flag(RS_RECORD_DROPPED);
    return rs_site_muted(thread, function);
}

void rs_site_file(struct rs_thread *thread, uint64_t key, struct rs_site *site)
{
    rs_map_put(&thread->sites, key, rs_site_scope(thread, site->function), site);
}

struct rs_site *rs_site_unexpected(struct rs_thread *thread, const struct rs_function *function,
                                   uint64_t key)
{
    struct rs_site *site = rs_site_find(thread, function, key);
    if (!site || site->muted)
        return NULL;
    thread->last_site->former_successor = thread->last_site->successor;
    thread->last_site->successor = site;
    thread->last_site = site;
    return site;
}

static struct rs_site *add_site(struct rs_thread *thread, struct rs_function *function,
                                uint64_t key, const struct rs_block *place)
{
    struct rs_site *site = place ? new_site(thread, function, place->id, RS_ROOM_ORDINARY) : NULL;
    if (!site)
        return other_site(thread, function);
    site->key = key;
    site->region = thread->region;
    rs_site_file(thread, key, site);
    return site;
}

/* The one block that holds the `size` bytes at `head` and then `text`, which may be NULL. */
static const struct rs_block *place_of(const struct rs_site_block *head, size_t size,
                                       const char *text)
{
    RS_SLOW_PATH(&lock);
    if (!places.entries)
        rs_map_init(&places);
    uint64_t first = rs_hash_text(0, (const char *)head, size);
    uint64_t second =
        text ? rs_hash_text(0, text, strlen(text)) : rs_hash(1, head->frames->address);
    struct rs_block *place = rs_map_get(&places, first, second);
    if (place)
        return place;
    place = text ? rs_record_append_text(head, size, text, NULL, RS_ROOM_ORDINARY)
                 : rs_record_append(head, size, size, RS_ROOM_ORDINARY);
    if (place)
        rs_map_put(&places, first, second, place);
    return place;
}

static struct rs_site *without_adding(struct rs_thread *thread, struct rs_function *function,
                                      uint64_t key)
{
    struct rs_site *site = rs_region_settle(thread) ? rs_site_find(thread, function, key) : NULL;
    return site || !rs_record_is_full() ? site : other_site(thread, function);
}

struct rs_site *rs_site_add(struct rs_thread *thread, struct rs_function *function, uint64_t key,
                            const void *const *return_addresses, size_t count)
{
    struct rs_site *known = without_adding(thread, function, key);
    if (known)
        return known;
    RS_SLOW_PATH(NULL);
    union {
        char room[sizeof(struct rs_site_block) + RS_MAX_FRAMES * sizeof(struct rs_code)];
        struct rs_site_block head;
    } place = {{0}};
    place.head.block.kind = RS_BLOCK_SITE;
    place.head.frame_count = count < RS_MAX_FRAMES ? (uint32_t)count : RS_MAX_FRAMES;
    for (uint32_t frame = 0; frame < place.head.frame_count; frame++)
        place.head.frames[frame] = rs_module_locate(return_addresses[frame]);
    size_t size = sizeof place.head + place.head.frame_count * sizeof(struct rs_code);
    return add_site(thread, function, key, place_of(&place.head, size, NULL));
}

struct rs_site *rs_site_add_source(struct rs_thread *thread, struct rs_function *function,
                                   uint64_t key, const char *file, uint32_t line)
{
    struct rs_site *known = without_adding(thread, function, key);
    if (known)
        return known;
    RS_SLOW_PATH(NULL);
    const struct rs_site_block head = {.block.kind = RS_BLOCK_SITE, .line = line};
    return add_site(thread, function, key, place_of(&head, sizeof head, file ? file : ""));
}

void rs_call_notify_enter(struct rs_thread *thread, struct rs_site *site)
{
    RS_NOTIFY(call_enter, (thread, site));
}

void rs_call_notify_leave(struct rs_thread *thread, struct rs_site *site, uint64_t start,
                          uint64_t end)
{
    RS_NOTIFY(call_leave, (thread, site, start, end));
}

void rs_call_leave_lifecycle(struct rs_thread *thread, struct rs_site *site, uint64_t start,
                             uint64_t end)
{
    rs_row_count(site->row, rs_elapsed(start, end));
    thread->row->call_end = end;
    thread->row->in_call = false;
}

void rs_site_received_elsewhere(struct rs_thread *thread, struct rs_site *site, uint64_t bytes)
{
    if (site->muted)
        return;
    __atomic_fetch_add(&site->row->bytes_recv_elsewhere, bytes, __ATOMIC_RELAXED);
    thread->row->bytes += bytes;

    /* The message joins this thread's own histogram, so that each row keeps one writer. */
    struct function_use *use = rs_map_get(&thread->functions, (uintptr_t)site->function, 0);
    if (!use || !use->sizes) {
        RS_SLOW_PATH(NULL);
        use = use_with_sizes(thread, site->function);
    }
    if (use)
        use->sizes->received[rs_size_bucket(bytes)]++;
}

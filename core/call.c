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
    struct rs_site *muted;
};

struct rs_site rs_unloaded_site = {.muted = true};

/* Also held to change a thread's map of sites, which rs_sites_unload walks. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rs_map places;         /* site blocks, which threads and regions share */
static struct rs_map unloaded_sites; /* kept for the day that their module is loaded again */

static struct rs_site *mute(struct unrecorded_site *own, struct rs_function *function)
{
    own->site = (struct rs_site){.row = &own->row,
                                 .sizes = &own->sizes,
                                 .offered = &own->site.offered_before,
                                 .function = function,
                                 .muted = true};
    return &own->site;
}

/* Absorbs what is measured when memory has run out. Threads may race on it: nobody reads it. */
static struct rs_site *site_of_last_resort(struct rs_function *function)
{
    static struct unrecorded_site lost;
    rs_record_flag(RS_RECORD_DROPPED);
    return mute(&lost, function);
}

static uint32_t function_id(struct rs_function *function)
{
    RS_SLOW_PATH(&lock);
    const struct rs_function_block head = {.block.kind = RS_BLOCK_FUNCTION,
                                           .activity = function->activity,
                                           .category = function->category,
                                           .traits = function->traits};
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

static struct rs_sizes_row *shared_sizes(struct rs_function *function)
{
    RS_SLOW_PATH(&lock);
    const struct rs_sizes_row empty = {
        .block.kind = RS_BLOCK_SIZES, .function = function->id, .shared = true};
    if (!function->shared_sizes)
        function->shared_sizes =
            rs_record_append(&empty, sizeof empty, sizeof empty, RS_ROOM_RESERVE);
    return function->shared_sizes;
}

/* For a function that has an id. NULL if there is no room. Histograms are large, so those of many
 * threads must not take the room that counts need. */
static struct rs_sizes_row *sizes_of(struct rs_thread *thread, struct rs_function *function)
{
    static struct rs_sizes_row unused;
    if (function->moves_no_bytes)
        return &unused;
    struct function_use *use = use_of(thread, function);
    if (use && !use->sizes) {
        const struct rs_sizes_row empty = {
            .block = {.kind = RS_BLOCK_SIZES, .thread = thread->number}, .function = function->id};
        use->sizes = rs_record_append(&empty, sizeof empty, sizeof empty, RS_ROOM_SIZES);
        if (!use->sizes)
            use->sizes = shared_sizes(function);
    }
    return use ? use->sizes : NULL;
}

static struct rs_site *new_site(struct rs_thread *thread, struct rs_function *function,
                                uint32_t place, uint32_t region, enum rs_room room)
{
    struct rs_sizes_row *sizes = function_id(function) ? sizes_of(thread, function) : NULL;
    struct rs_site *site = sizes ? rs_arena_allocate(sizeof *site) : NULL;
    if (!site)
        return NULL;
    const struct rs_call_row row = {
        .block = {.kind = RS_BLOCK_CALL, .thread = thread->number},
        .function = function->id,
        .site = place,
        .region = region,
        .min = UINT64_MAX,
    };
    *site = (struct rs_site){.row = rs_record_append(&row, sizeof row, sizeof row, room),
                             .sizes = sizes,
                             .offered = &site->offered_before,
                             .sample_below = UINT64_MAX,
                             .skipped_below = UINT64_MAX,
                             .function = function};
    if (!site->row) {
        rs_arena_release(site, sizeof *site);
        return NULL;
    }
    site->id = site->row->block.id;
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
    return use->muted = mute(muted, function);
}

/* The site for a function's calls in one region from all places that did not fit. It is filed
 * under no place's key, or the map would grow without bound. */
static struct rs_site *other_site(struct rs_thread *thread, struct rs_function *function,
                                  uint32_t region)
{
    uint64_t key = region + UINT64_C(1);
    struct rs_site *site = rs_map_get(&thread->functions, (uintptr_t)function, key);
    if (site)
        return site;
    RS_SLOW_PATH(NULL);
    site = new_site(thread, function, 0, region, region ? RS_ROOM_OPTIONAL : RS_ROOM_RESERVE);
    if (!site && region) {
        site = other_site(thread, function, 0);
        site->row->flags |= RS_CALL_REGION_LOST;
    } else if (!site) {
        rs_record_flag(RS_RECORD_DROPPED);
        site = rs_site_muted(thread, function);
    }
    rs_map_put(&thread->functions, (uintptr_t)function, key, site);
    return site;
}

void rs_site_file(struct rs_thread *thread, uint64_t key, struct rs_site *site)
{
    RS_SLOW_PATH(&lock);
    rs_map_put(&thread->sites, key, rs_site_scope(thread, site->function), site);
}

struct rs_call_row *rs_site_row_for(struct rs_thread *thread, struct rs_site *site,
                                    const struct rs_comm_use_row *use,
                                    const struct rs_pair_row *pair)
{
    const struct rs_call_row empty = {.block = site->row->block,
                                      .function = site->row->function,
                                      .site = site->row->site,
                                      .region = site->row->region,
                                      .min = UINT64_MAX,
                                      .use = use->block.id,
                                      .pair = pair ? pair->block.id : 0};
    uint64_t key = (uint64_t)empty.use << 32 | empty.pair;
    struct rs_call_row *row = rs_map_get(&thread->functions, (uintptr_t)site, key);
    if (!row && (row = rs_record_append(&empty, sizeof empty, sizeof empty, RS_ROOM_FURTHER_ROWS)))
        rs_map_put(&thread->functions, (uintptr_t)site, key, row);
    return row;
}

static uint64_t place_key(const struct rs_thread *thread, const struct rs_site_block *place)
{
    return (uint64_t)thread->number << 32 | place->block.id;
}

static bool is_in_module(const struct rs_site_block *place, uint32_t module)
{
    for (uint32_t frame = 0; place && frame < place->frame_count; frame++)
        if (place->frames[frame].module == module)
            return true;
    return false;
}

/* A site's thread may be running, but not in the unloaded code, so either value serves it. */
void rs_sites_unload(uint32_t module)
{
    RS_SLOW_PATH(&lock);
    if (!unloaded_sites.entries)
        rs_map_init(&unloaded_sites);
    for (struct rs_thread *thread = rs_threads(); thread; thread = thread->next)
        for (uint32_t index = 0; index <= thread->sites.mask; index++) {
            struct rs_map_entry *entry = &thread->sites.entries[index];
            struct rs_site *site = entry->value;
            if (!site || !is_in_module(site->place, module))
                continue;
            rs_map_put(&unloaded_sites, place_key(thread, site->place), entry->second, site);
            site->unloaded = true;
            __atomic_store_n(&entry->value, &rs_unloaded_site, __ATOMIC_RELAXED);
        }
}

static struct rs_site *reloaded_site(const struct rs_thread *thread,
                                     const struct rs_function *function,
                                     const struct rs_site_block *place)
{
    RS_SLOW_PATH(&lock);
    if (!unloaded_sites.entries)
        return NULL;
    struct rs_site *site =
        rs_map_get(&unloaded_sites, place_key(thread, place), rs_site_scope(thread, function));
    if (!site || !site->unloaded)
        return NULL;
    site->unloaded = false;
    return site;
}

static struct rs_site *add_site(struct rs_thread *thread, struct rs_function *function,
                                uint64_t key, const struct rs_site_block *place)
{
    struct rs_site *site = place ? reloaded_site(thread, function, place) : NULL;
    if (place && !site)
        site = new_site(thread, function, place->block.id, thread->region->id, RS_ROOM_ORDINARY);
    if (!site)
        return other_site(thread, function, thread->region->id);
    site->place = place;
    rs_site_file(thread, key, site);
    return site;
}

/* The one block that holds the `size` bytes at `head` and then `text`, which may be NULL. */
static const struct rs_site_block *place_of(const struct rs_site_block *head, size_t size,
                                            const char *text)
{
    RS_SLOW_PATH(&lock);
    if (!places.entries)
        rs_map_init(&places);
    uint64_t first = rs_hash_text(0, (const char *)head, size);
    uint64_t second =
        text ? rs_hash_text(0, text, strlen(text)) : rs_hash(1, head->frames->address);
    struct rs_site_block *place = rs_map_get(&places, first, second);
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
    return site || !rs_record_is_full() ? site : other_site(thread, function, thread->region->id);
}

/* The frames are return addresses, and then a script's lines. */
static struct rs_site *add_frames(struct rs_thread *thread, struct rs_function *function,
                                  uint64_t key, const void *const *return_addresses, size_t count,
                                  const struct rs_code *lines, size_t line_count)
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
    size_t all = count + line_count;
    place.head.frame_count = all < RS_MAX_FRAMES ? (uint32_t)all : RS_MAX_FRAMES;
    for (uint32_t frame = 0; frame < place.head.frame_count; frame++)
        place.head.frames[frame] =
            frame < count ? rs_module_locate(return_addresses[frame]) : lines[frame - count];
    size_t size = sizeof place.head + place.head.frame_count * sizeof(struct rs_code);
    return add_site(thread, function, key, place_of(&place.head, size, NULL));
}

struct rs_site *rs_site_add(struct rs_thread *thread, struct rs_function *function, uint64_t key,
                            const void *const *return_addresses, size_t count)
{
    return add_frames(thread, function, key, return_addresses, count, NULL, 0);
}

struct rs_site *rs_site_add_script(struct rs_thread *thread, struct rs_function *function,
                                   uint64_t key, const void *return_address,
                                   const struct rs_code *lines, size_t count)
{
    return add_frames(thread, function, key, &return_address, 1, lines, count);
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

void rs_call_leave_lifecycle(struct rs_thread *thread, struct rs_site *site, uint64_t start,
                             uint64_t end)
{
    rs_row_count(site->row, rs_elapsed(start, end));
    thread->row->call_end = end;
    thread->row->in_flight = thread->row->enclosing;
}

void rs_site_received_elsewhere(struct rs_thread *thread, struct rs_site *site, uint64_t bytes)
{
    if (site->muted)
        return;
    __atomic_fetch_add(&site->row->bytes_recv_elsewhere, bytes, __ATOMIC_RELAXED);
    thread->row->bytes += bytes;

    /* The message joins this thread's own histogram, so that each row keeps one writer. */
    struct function_use *use = rs_map_get(&thread->functions, (uintptr_t)site->function, 0);
    struct rs_sizes_row *sizes = use ? use->sizes : NULL;
    if (!sizes) {
        RS_SLOW_PATH(NULL);
        sizes = sizes_of(thread, site->function);
    }
    if (sizes)
        sizes->received[rs_size_bucket(bytes)]++;
}

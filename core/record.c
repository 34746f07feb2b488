#include "core/record.h"

#include "base/settings.h"
#include "core/map.h"
#include "core/slow.h"
#include "core/source.h"
#include "core/storage.h"
#include "core/warn.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct rs_record_header *rs_record;

/* Recursive, because growing the file may warn, which appends. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static uint32_t block_count, thread_count;
static size_t ordinary_bytes, extra_bytes;

static struct room {
    size_t limit, used; /* only shares count what they have used */
    unsigned percent;
    bool is_extra;
} rooms[RS_ROOM_SHARES + RS_THREAD_SLOTS] = {[RS_ROOM_WAIT_SAMPLES].percent = 25,
                                             [RS_ROOM_SIZES].percent = 33,
                                             [RS_ROOM_FURTHER_ROWS].percent = 6};
static enum rs_room room_count = RS_ROOM_SHARES;

static size_t round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

_Static_assert(sizeof(struct rs_record_header) % RS_CACHE_LINE == 0,
               "blocks start on a cache line");

enum rs_room rs_record_share(unsigned percent, size_t extra)
{
    if (!percent && !extra)
        return RS_ROOM_ORDINARY;
    rooms[room_count] = (struct room){.limit = extra, .percent = percent, .is_extra = extra != 0};
    return room_count++;
}

static uint32_t *keep_warning(const char *topic, const char *message)
{
    const struct rs_warning_block head = {.block.kind = RS_BLOCK_WARNING};
    struct rs_warning_block *block = rs_record_append_text(
        &head, offsetof(struct rs_warning_block, text), topic, message, RS_ROOM_RESERVE);
    return block ? &block->printed : NULL;
}

bool rs_record_open(void)
{
    RS_SLOW_PATH(&lock);
    size_t size = (size_t)rs_setting_number(RS_SETTING_MEMORY) << 20;
    size_t reserve = size / (size < 8 << 20 ? 4 : 8);
    rooms[RS_ROOM_RESERVE].limit = size;
    rooms[RS_ROOM_SPARE].limit = size - reserve / 2;
    rooms[RS_ROOM_OPTIONAL].limit = size - reserve / 4 * 3;
    rooms[RS_ROOM_ORDINARY].limit = size - reserve;
    for (struct room *share = &rooms[RS_ROOM_RESERVE + 1]; share < rooms + room_count; share++)
        if (share->is_extra)
            size += share->limit;
        else
            share->limit = rooms[RS_ROOM_ORDINARY].limit / 100 * share->percent;

    struct rs_record_header header = {
        .version = RS_RECORD_VERSION, .used = sizeof header, .pid = getpid(), .world_size = 1};
    memcpy(header.magic, RS_RECORD_MAGIC, sizeof header.magic);
    gethostname(header.host, sizeof header.host - 1);
    struct rs_record_header *memory = rs_storage_open(size, header.host);
    if (!memory)
        return false;
    *memory = header;
    ordinary_bytes = sizeof header;
    rs_record = memory;
    rs_warnings_keep(keep_warning);
    return true;
}

static bool take_room(size_t size, enum rs_room number)
{
    struct room *room = &rooms[number];
    if (number > RS_ROOM_RESERVE) {
        if (room->used + size > room->limit ||
            (!room->is_extra && ordinary_bytes + size > rooms[RS_ROOM_ORDINARY].limit))
            return false;
        room->used += size;
    } else if (ordinary_bytes + size > room->limit) {
        if (number != RS_ROOM_OPTIONAL)
            rs_record_flag(number == RS_ROOM_ORDINARY ? RS_RECORD_FULL : RS_RECORD_DROPPED);
        return false;
    }
    *(room->is_extra ? &extra_bytes : &ordinary_bytes) += size;
    return true;
}

/* With the lock held: the next block, which readers do not see before publish. */
static struct rs_block *begin_block(size_t capacity, enum rs_room room)
{
    size_t size = round_up(capacity, RS_CACHE_LINE);
    if (!rs_record || size > UINT32_MAX || !take_room(size, room) ||
        !rs_storage_reserve(ordinary_bytes + extra_bytes))
        return NULL;
    return (struct rs_block *)((char *)rs_record + rs_record->used);
}

static void publish(struct rs_block *block, size_t filled, size_t capacity)
{
    block->size = (uint32_t)round_up(capacity, RS_CACHE_LINE);
    block->filled = (uint32_t)filled;
    block->id = ++block_count;
    thread_count += block->kind == RS_BLOCK_THREAD;
    __atomic_store_n(&rs_record->used, rs_record->used + block->size, __ATOMIC_RELEASE);
}

void *rs_record_append(const void *initial, size_t filled, size_t capacity, enum rs_room room)
{
    RS_SLOW_PATH(&lock);
    struct rs_block *block = begin_block(capacity, room);
    if (block) {
        memcpy(block, initial, filled);
        publish(block, filled, capacity);
    }
    return block;
}

void *rs_record_append_text(const void *head, size_t head_size, const char *first,
                            const char *second, enum rs_room room)
{
    RS_SLOW_PATH(&lock);
    size_t first_size = strlen(first) + 1;
    size_t second_size = second ? strlen(second) + 1 : 0;
    size_t size = head_size + first_size + second_size;
    struct rs_block *block = begin_block(size, room);
    if (block) {
        char *end = mempcpy(mempcpy(block, head, head_size), first, first_size);
        if (second)
            memcpy(end, second, second_size);
        publish(block, size, size);
    }
    return block;
}

const void *rs_record_block(uint32_t id)
{
    static struct rs_map by_id = RS_EMPTY_MAP;
    static size_t offset = sizeof *rs_record;
    RS_SLOW_PATH(&lock);
    while (by_id.count < id && by_id.count < block_count) {
        struct rs_block *block = (struct rs_block *)((char *)rs_record + offset);
        if (!rs_map_put(&by_id, by_id.count + 1, 0, block))
            break;
        offset += block->size;
    }
    return rs_map_get(&by_id, id, 0);
}

void rs_record_fact(const char *key, const char *value)
{
    const struct rs_fact_block head = {.block.kind = RS_BLOCK_FACT};
    if (value)
        rs_record_append_text(&head, offsetof(struct rs_fact_block, text), key, value,
                              RS_ROOM_RESERVE);
}

void rs_record_flag(enum rs_record_flag flag)
{
    uint32_t before = __atomic_fetch_or(&rs_record->flags, flag, __ATOMIC_RELAXED);
    if (flag == RS_RECORD_FULL && !(before & flag))
        rs_warn("memory",
                "the record is full, so new regions, call sites and peers are summed in rows named "
                "(other). Raise RANKSCOPE_MEMORY (now %s MB) to keep them apart",
                rs_setting_text(RS_SETTING_MEMORY));
}

void rs_record_catch_up(void)
{
    if (!rs_storage_is_behind())
        return;
    RS_SLOW_PATH(&lock);
    if (thread_count == 1)
        rs_storage_catch_up();
}

void *rs_record_pack(size_t *length)
{
    RS_SLOW_PATH(&lock);
    char *packed = malloc(rs_record->used);
    if (!packed)
        return NULL;
    char *end = mempcpy(packed, rs_record, sizeof *rs_record);
    for (size_t offset = sizeof *rs_record; offset < rs_record->used;) {
        const struct rs_block *block = (const struct rs_block *)((char *)rs_record + offset);
        uint32_t filled = __atomic_load_n(&block->filled, __ATOMIC_ACQUIRE);
        size_t size = round_up(filled, RS_BLOCK_ALIGNMENT);
        struct rs_block *copy = memcpy(end, block, size);
        copy->size = (uint32_t)size;
        copy->filled = filled;
        end += size;
        offset += block->size;
    }
    *length = (size_t)(end - packed);
    ((struct rs_record_header *)packed)->used = *length;
    return packed;
}

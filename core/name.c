#include "core/name.h"

#include "core/arena.h"
#include "core/map.h"
#include "core/module.h"
#include "core/record.h"
#include "core/slow.h"

#include <string.h>

#define OTHER "(other)"

/* A text's key is two independent hashes, which no two texts share in practice. */
struct key {
    uint64_t first, second;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rs_map names = RS_EMPTY_MAP;

static struct key key_of_source(const char *text, size_t length, const char *file, uint32_t line)
{
    uint64_t place = rs_hash_text(line, file, strlen(file));
    return (struct key){rs_hash_text(place, text, length), rs_hash_text(~place, text, length)};
}

static struct rs_name_block *find(struct key key)
{
    RS_SLOW_PATH(&lock);
    return rs_map_get(&names, key.first, key.second);
}

static struct rs_name_block *add(struct key key, struct rs_name_block *head, const char *text,
                                 const char *file, enum rs_room room)
{
    RS_SLOW_PATH(&lock);
    struct rs_name_block *name = rs_map_get(&names, key.first, key.second);
    if (name)
        return name;
    head->block.kind = RS_BLOCK_NAME;
    name = rs_record_append_text(head, offsetof(struct rs_name_block, text), text, file, room);
    return name && rs_map_put(&names, key.first, key.second, name) ? name : NULL;
}

struct rs_name_block *rs_name_other(void)
{
    /* Stands in, with id 0, where not even the reserve has room. */
    static union {
        struct rs_name_block name;
        char room[sizeof(struct rs_name_block) + 2];
    } unrecorded = {.name.flags = RS_NAME_OTHER};

    struct rs_name_block *name =
        add((struct key){0}, &(struct rs_name_block){.flags = RS_NAME_OTHER}, OTHER, "",
            RS_ROOM_RESERVE);
    return name ? name : &unrecorded.name;
}

struct rs_name_block *rs_name_of_source(const char *text, size_t length, const char *file,
                                        uint32_t line)
{
    RS_SLOW_PATH(NULL);
    file = file ? file : "";
    struct key key = key_of_source(text, length, file, line);
    struct rs_name_block *name = find(key);
    if (!name && !rs_record_is_full()) {
        char *terminated = rs_arena_allocate(length + 1);
        if (terminated)
            name = add(key, &(struct rs_name_block){.line = line}, memcpy(terminated, text, length),
                       file, RS_ROOM_ORDINARY);
        rs_arena_release(terminated, length + 1);
    }
    return name ? name : rs_name_other();
}

struct rs_name_block *rs_name_of_text(const char *text, size_t length)
{
    return rs_name_of_source(text, length, NULL, 0);
}

struct rs_name_block *rs_name_of_function(const void *entry)
{
    struct rs_code code = rs_module_locate(entry);
    struct key key = {code.address, code.module + UINT64_C(1)};
    struct rs_name_block *name = find(key);
    if (!name && !rs_record_is_full())
        name = add(key, &(struct rs_name_block){.code = code}, "", "", RS_ROOM_ORDINARY);
    return name ? name : rs_name_other();
}

struct rs_name_block *rs_name_find(const char *text, size_t length)
{
    return find(key_of_source(text, length, "", 0));
}

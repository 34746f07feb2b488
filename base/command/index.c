#include "base/command/index.h"

#include "base/command/memory.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE_WORDS = 2048, FIRST_SLOTS = 64 };

struct rs_index_key {
    const void *bytes;
    uint32_t length, hash;
};

/* Keys are copied into pages, so that they never move. */
struct rs_index_page {
    struct rs_index_page *previous;
    size_t used, capacity;
    uint64_t words[];
};

static uint32_t hash_of(const char *bytes, size_t length)
{
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = length, word = 0;
    for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = (hash ^ word) * golden;
        hash ^= hash >> 32;
    }
    for (word = 0; length; length--)
        word = word << 8 | (unsigned char)*bytes++;
    return (uint32_t)((hash ^ word) * golden >> 32);
}

/* The slot that holds the key's number plus one, or the empty one where it belongs. */
static uint32_t *slot_of(const struct rs_index *index, struct rs_index_key key)
{
    for (size_t position = key.hash;; position++) {
        uint32_t *slot = &index->slots[position & (index->slot_count - 1)];
        if (!*slot)
            return slot;
        const struct rs_index_key *held = &index->keys[*slot - 1];
        if (held->hash == key.hash && held->length == key.length &&
            memcmp(held->bytes, key.bytes, key.length) == 0)
            return slot;
    }
}

static void grow_slots(struct rs_index *index)
{
    free(index->slots);
    index->slot_count = index->slot_count ? 2 * index->slot_count : FIRST_SLOTS;
    index->slots = rs_allocate(index->slot_count, sizeof *index->slots);
    for (uint32_t number = 0; number < index->count; number++)
        *slot_of(index, index->keys[number]) = number + 1;
}

static const void *copy_key(struct rs_index *index, const void *key, size_t length)
{
    size_t words = length / sizeof(uint64_t) + 1;
    struct rs_index_page *page = index->page;
    if (!page || page->used + words > page->capacity) {
        size_t capacity = words > PAGE_WORDS ? words : PAGE_WORDS;
        page = rs_checked(malloc(sizeof *page + capacity * sizeof(uint64_t)));
        *page = (struct rs_index_page){.previous = index->page, .capacity = capacity};
        index->page = page;
    }
    uint64_t *copy = page->words + page->used;
    page->used += words;
    copy[words - 1] = 0;
    return memcpy(copy, key, length);
}

static void *value_of(const struct rs_index *index, uint32_t number)
{
    return (char *)index->values + number * index->value_size;
}

uint32_t rs_index_add(struct rs_index *index, const void *key, size_t length)
{
    if (index->count >= index->slot_count / 2)
        grow_slots(index);
    struct rs_index_key entry = {key, (uint32_t)length, hash_of(key, length)};
    uint32_t *slot = slot_of(index, entry);
    if (*slot)
        return *slot - 1;

    uint32_t number = index->count++;
    entry.bytes = copy_key(index, key, length);
    index->keys = rs_reserve(index->keys, &index->key_capacity, index->count, sizeof entry);
    index->keys[number] = entry;
    index->values =
        rs_reserve(index->values, &index->value_capacity, index->count, index->value_size);
    memset(value_of(index, number), 0, index->value_size);
    *slot = index->count;
    return number;
}

void *rs_index_at(struct rs_index *index, const void *key, size_t length)
{
    return value_of(index, rs_index_add(index, key, length));
}

void *rs_index_find(const struct rs_index *index, const void *key, size_t length)
{
    if (!index->count)
        return NULL;
    uint32_t found =
        *slot_of(index, (struct rs_index_key){key, (uint32_t)length, hash_of(key, length)});
    return found ? value_of(index, found - 1) : NULL;
}

const void *rs_index_key(const struct rs_index *index, uint32_t number)
{
    return index->keys[number].bytes;
}

static void free_pages(struct rs_index *index)
{
    while (index->page) {
        struct rs_index_page *previous = index->page->previous;
        free(index->page);
        index->page = previous;
    }
}

void rs_index_clear(struct rs_index *index)
{
    /* One large use must not make every later clearing slow. */
    if (index->slot_count > FIRST_SLOTS + 16 * (size_t)index->count) {
        rs_index_free(index);
    } else if (index->count) {
        free_pages(index);
        memset(index->slots, 0, index->slot_count * sizeof *index->slots);
        index->count = 0;
    }
}

void rs_index_free(struct rs_index *index)
{
    free_pages(index);
    free(index->slots);
    free(index->keys);
    free(index->values);
    *index = (struct rs_index){.value_size = index->value_size};
}

/* A hash table that numbers its keys from 0 in order of arrival, and keeps a value with each.
 * Start from (struct rs_index){.value_size = N}. Keys are compared as bytes: avoid padding. */
#ifndef RS_BASE_COMMAND_INDEX_H
#define RS_BASE_COMMAND_INDEX_H

#include <stddef.h>
#include <stdint.h>

struct rs_index {
    size_t value_size;
    uint32_t count;
    void *values; /* an array, by number; it moves when a key is added */

    struct rs_index_key *keys;
    uint32_t *slots;
    struct rs_index_page *page;
    size_t key_capacity, value_capacity, slot_count;
};

/* The key's number. A new key is copied and gets a zeroed value. */
uint32_t rs_index_add(struct rs_index *index, const void *key, size_t length);

/* The key's value, which is zeroed if the key is new. Valid until the next key is added. */
void *rs_index_at(struct rs_index *index, const void *key, size_t length);

/* The key's value, or NULL; it adds nothing. */
void *rs_index_find(const struct rs_index *index, const void *key, size_t length);

/* The copy of a key: aligned for any integer, followed by a zero byte, and never moved. */
const void *rs_index_key(const struct rs_index *index, uint32_t number);

/* Each leaves an empty index; the first keeps its memory for the next use. */
void rs_index_clear(struct rs_index *index);
void rs_index_free(struct rs_index *index);

#endif

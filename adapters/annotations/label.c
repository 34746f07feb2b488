#include "adapters/annotations/label.h"

#include "core/map.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 8192, MOST_BYTES = 8 << 20 };

static struct rs_label *_Atomic buckets[BUCKETS];
static atomic_size_t bytes;

size_t rs_label_fit(const char **text)
{
    if (!*text || !**text)
        *text = "(unnamed)";
    size_t length = strnlen(*text, RS_NAME_LIMIT);
    /* Not within a character of UTF-8. */
    for (int back = 0; back < 3 && ((*text)[length] & 0xc0) == 0x80; back++)
        length--;
    return length;
}

static struct rs_label *new_label(const char *text, size_t length)
{
    size_t size = sizeof(struct rs_label) + length + 1;
    int error = errno;
    struct rs_label *label = bytes < MOST_BYTES ? calloc(1, size) : NULL;
    errno = error;
    if (label) {
        bytes += size;
        label->text = memcpy(label + 1, text, length);
    }
    return label;
}

struct rs_label *rs_label_of(const char *text)
{
    static struct rs_label other = {.text = "(other)"};
    size_t length = rs_label_fit(&text);
    struct rs_label *_Atomic *bucket = &buckets[rs_hash_text(0, text, length) % BUCKETS];
    struct rs_label *first = *bucket, *added = NULL;
    for (;;) {
        for (struct rs_label *label = first; label; label = label->next)
            if (strncmp(label->text, text, length) == 0 && !label->text[length]) {
                free(added);
                return label;
            }
        added = added ? added : new_label(text, length);
        if (!added)
            return &other;
        added->next = first;
        if (atomic_compare_exchange_strong(bucket, &first, added))
            return added;
    }
}

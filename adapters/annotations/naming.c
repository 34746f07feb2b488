#include "adapters/annotations/naming.h"

#include "core/map.h"
#include "core/name.h"
#include "core/slow.h"
#include "core/warn.h"

#include <string.h>

enum { MOST_OF_A_PATTERN = 32, MOST_NAMES = 4096 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rs_map names_by_pattern = RS_EMPTY_MAP; /* the values are counts */
static unsigned name_count;

/* Returns the pattern's length, which is at most the text's. */
static size_t write_pattern(const char *text, size_t length, char pattern[RS_NAME_LIMIT])
{
    size_t written = 0;
    for (size_t at = 0; at < length;) {
        const char *rest = text + at;
        size_t digits = *rest < '0' || *rest > '9' ? 0
                        : strncmp(rest, "0x", 2) == 0
                            ? 2 + strspn(rest + 2, "0123456789abcdefABCDEF")
                            : strspn(rest, "0123456789");
        pattern[written++] = (char)(digits ? '#' : *rest);
        at += digits ? digits : 1;
    }
    return written;
}

/* With the lock. */
static bool admit(const char *text, size_t length)
{
    if (rs_name_find(text, length))
        return true;
    if (name_count == MOST_NAMES) {
        rs_warn("range names",
                "Kokkos, NVTX and PerfStubs have used %d names, so ranges with further ones are "
                "summed in rows named (other)",
                MOST_NAMES);
        return false;
    }
    name_count++;
    return true;
}

static RS_NOINLINE struct rs_name_block *new_name(struct rs_thread *thread, const char *text,
                                                  size_t length)
{
    char pattern[RS_NAME_LIMIT];
    size_t pattern_length = write_pattern(text, length, pattern);
    struct rs_name_block *name = rs_region_known_name(thread, pattern, pattern_length);
    if (name)
        return name;

    RS_SLOW_PATH(&lock);
    if (!rs_name_find(text, length)) {
        uint64_t hash = rs_hash_text(0, pattern, pattern_length);
        uintptr_t count = (uintptr_t)rs_map_get(&names_by_pattern, hash, pattern_length);
        if (count == MOST_OF_A_PATTERN) {
            text = pattern;
            length = pattern_length;
        } else if (name_count < MOST_NAMES) {
            rs_map_put(&names_by_pattern, hash, pattern_length, (void *)(count + 1));
        }
    }
    return admit(text, length) ? rs_region_name(thread, text, length) : rs_name_other();
}

struct rs_name_block *rs_range_name(struct rs_thread *thread, const char *text, size_t length)
{
    struct rs_name_block *name = rs_region_known_name(thread, text, length);
    return name ? name : new_name(thread, text, length);
}

static bool has_text(const struct rs_name_block *name, const char *text, size_t length)
{
    return strncmp(name->text, text, length) == 0 && !name->text[length];
}

/* "(other)" has forgotten which name it stands for. */
bool rs_range_is_named(const struct rs_name_block *name, const char *text, size_t length)
{
    char pattern[RS_NAME_LIMIT];
    return name->flags & RS_NAME_OTHER || has_text(name, text, length) ||
           has_text(name, pattern, write_pattern(text, length, pattern));
}

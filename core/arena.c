#include "core/arena.h"

#include "core/slow.h"

#include <string.h>
#include <sys/mman.h>

/* Small sizes are whole cache lines, cut from chunks; larger ones have mappings of their own. */
enum { LARGEST_SMALL_LINES = 128, CHUNK_BYTES = 256 << 10 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *released[LARGEST_SMALL_LINES + 1]; /* lists, linked through their first word */
static char *chunk;
static size_t chunk_left;

static size_t lines_of(size_t size)
{
    return size ? (size + RS_CACHE_LINE - 1) / RS_CACHE_LINE : 1;
}

static void *map_pages(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *rs_arena_allocate(size_t size)
{
    RS_SLOW_PATH(&lock);
    size_t lines = lines_of(size);
    if (lines > LARGEST_SMALL_LINES)
        return map_pages(size);
    size = lines * RS_CACHE_LINE;
    void **reused = released[lines];
    if (reused) {
        released[lines] = *reused;
        return memset(reused, 0, size);
    }
    if (chunk_left < size) {
        chunk = map_pages(CHUNK_BYTES);
        chunk_left = chunk ? CHUNK_BYTES : 0;
        if (!chunk)
            return NULL;
    }
    chunk_left -= size;
    chunk += size;
    return chunk - size;
}

void rs_arena_release(void *memory, size_t size)
{
    if (!memory)
        return;
    RS_SLOW_PATH(&lock);
    size_t lines = lines_of(size);
    if (lines > LARGEST_SMALL_LINES) {
        munmap(memory, size);
    } else {
        *(void **)memory = released[lines];
        released[lines] = memory;
    }
}

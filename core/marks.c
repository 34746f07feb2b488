#include "core/marks.h"

#include "core/slow.h"

#include <sys/mman.h>

enum { IN_CHUNK = 128, STRIDE = 9 * RS_CACHE_LINE, CHUNK_BYTES = IN_CHUNK * STRIDE };
_Static_assert(sizeof(struct rs_marks) <= STRIDE, "threads share no cache line");

static struct rs_marks no_marks;
RS_THREAD_LOCAL struct rs_marks *rs_own_marks = &no_marks;

static char *map_chunk(void)
{
    char *chunk =
        mmap(NULL, CHUNK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chunk != MAP_FAILED && madvise(chunk, CHUNK_BYTES, MADV_WIPEONFORK) == 0)
        return chunk;
    if (chunk != MAP_FAILED)
        munmap(chunk, CHUNK_BYTES);
    return NULL;
}

struct rs_marks *rs_marks_of(const struct rs_thread *thread)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char *chunks[(UINT16_MAX + 1) / IN_CHUNK];
    RS_SLOW_PATH(&lock);
    char **chunk = &chunks[thread->number / IN_CHUNK];
    if (!*chunk)
        *chunk = map_chunk();
    return *chunk ? (struct rs_marks *)(*chunk + (size_t)thread->number % IN_CHUNK * STRIDE) : NULL;
}

void rs_marks_attach(const struct rs_thread *thread)
{
    struct rs_marks *marks = rs_marks_of(thread);
    rs_own_marks = marks ? marks : &no_marks;
}

void rs_marks_follow(struct rs_marks *marks, const uint64_t *counter)
{
    for (int index = 0; index < RS_MARKS && counter; index++)
        marks->marks[index].position = 0;
    if (counter)
        marks->seen = 0;
    __atomic_store_n(&marks->distance, counter ? (uintptr_t)counter - (uintptr_t)marks : 0,
                     __ATOMIC_RELEASE);
}

struct rs_mark rs_marks_at(const struct rs_marks *marks, const struct rs_thread *thread,
                           uint64_t position)
{
    /* The row goes first: if it has changed since, the mark is there. */
    struct rs_mark found = {.span = thread->row->enclosing, .region = thread->row->region};
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    uint64_t positions[RS_MARKS];
    for (int index = 0; index < RS_MARKS; index++)
        positions[index] = __atomic_load_n(&marks->marks[index].position, __ATOMIC_ACQUIRE);
    /* A mark beyond the counter was made while the thread changed counters. */
    uint64_t last =
        __atomic_load_n((const uint64_t *)((uintptr_t)marks + marks->distance), __ATOMIC_RELAXED);
    for (int index = 0; index < RS_MARKS; index++) {
        if (positions[index] >= position && positions[index] <= last) {
            found = marks->marks[index];
            last = positions[index];
        }
    }
    return found;
}

/* Where a thread was when a counter that others advance last moved: the kernel's position in a ring
 * of samples, say. Before its region or span changes, the thread compares the counter, and leaves
 * a mark if that has moved. So a reader knows later what held at each position, and the thread
 * pays one comparison and no call. */
#ifndef RS_CORE_MARKS_H
#define RS_CORE_MARKS_H

#include "core/thread.h"

enum { RS_MARKS = 16 }; /* the counter may move this often between the reader's visits */

/* What held up to a position. */
struct rs_mark {
    uint64_t position;
    struct rs_in_flight span;
    uint32_t region;
};

/* All zeros follows no counter, and so reads itself. Any forked child finds zeros here, as it may
 * lack the counter's page. */
struct rs_marks {
    uintptr_t distance; /* from here to the counter */
    uint64_t seen;
    uint64_t count;
    struct rs_mark marks[RS_MARKS];
};

extern RS_THREAD_LOCAL struct rs_marks *rs_own_marks RS_SHARED(own_marks); /* never NULL */

/* On the thread itself; safe in a signal handler. */
RS_INLINE void rs_thread_mark(const struct rs_thread *thread)
{
    struct rs_marks *marks = rs_own_marks;
    uintptr_t counter = (uintptr_t)marks + __atomic_load_n(&marks->distance, __ATOMIC_RELAXED);
    uint64_t position = __atomic_load_n((const uint64_t *)counter, __ATOMIC_RELAXED);
    if (RS_UNLIKELY(position != marks->seen)) {
        marks->seen = position;
        struct rs_mark *mark = &marks->marks[marks->count++ % RS_MARKS];
        mark->span = thread->row->enclosing;
        mark->region = thread->row->region;
        __atomic_store_n(&mark->position, position, __ATOMIC_RELEASE);
        __atomic_thread_fence(__ATOMIC_RELEASE);
    }
}

/* Those of a thread's number, or NULL if they cannot be had. Thread-safe. */
struct rs_marks *rs_marks_of(const struct rs_thread *thread);

/* On a thread that has just attached: makes them its own. */
void rs_marks_attach(const struct rs_thread *thread);

/* The rest are for the one reader. */

/* Follows a counter that starts at 0, or (NULL) none. The thread may yet read the former one. */
void rs_marks_follow(struct rs_marks *marks, const uint64_t *counter);

/* What held when the counter reached a position. */
struct rs_mark rs_marks_at(const struct rs_marks *marks, const struct rs_thread *thread,
                           uint64_t position);

#endif

/* Each thread's rows, and how requests are added to them. All of it is safe in a signal handler. */
#ifndef RS_SOURCES_IO_ROWS_H
#define RS_SOURCES_IO_ROWS_H

#include "core/region.h"
#include "sources/io/files.h"

struct rs_io_thread {
    struct rs_io_thread_block *block;
    struct rs_map rows;
    struct rs_file_use_row *other[RS_LAYER_BENEATH_MPI + 1];
    /* Of a call in flight that takes a path. Only the kernel may follow the pointer. */
    const char *path;
    int directory;
};

extern struct rs_source rs_io_source RS_LOCAL;

/* The bytes that passed a wrapper, less those in the threads' bins. */
extern uint64_t rs_io_other_bytes[RS_IO_WAYS] RS_LOCAL;

/* What the calling thread needs most. A system call leaves little in the caches, so each further
 * page that a wrapper touches shows in its cost. */
struct rs_io_own {
    struct rs_thread_row
        *totals;           /* NULL before rs_io_thread has given a thread, and after its end */
    struct rs_io_bin *bin; /* the open one */
    uint64_t bin_end;
    struct rs_io_thread_block *block;
    bool is_foreign; /* MPI's or PAPI's */
};
extern RS_THREAD_LOCAL struct rs_io_own rs_io_own RS_LOCAL;

/* The calling thread, with its state, if it is the program's and not paused. Otherwise NULL. */
struct rs_thread *rs_io_thread(void);

RS_INLINE struct rs_io_thread *rs_io_state(const struct rs_thread *thread)
{
    return RS_GET(thread->state[rs_io_source.slot]);
}

/* The row for the thread's current region. NULL for rs_no_file, and without memory. */
struct rs_file_use_row *rs_io_row(struct rs_thread *thread, struct rs_file_block *file,
                                  enum rs_file_layer layer);

/* An addition that a signal handler cannot split. */
RS_INLINE void rs_io_add(uint64_t *sum, uint64_t value)
{
#ifdef __x86_64__
    __asm__("addq %1, %0" : "+m"(*sum) : "er"(value));
#else
    __atomic_fetch_add(sum, value, __ATOMIC_RELAXED);
#endif
}

/* Shares a call's time among the bins that it covers, and opens the last. */
void rs_io_spread(uint64_t ticks, uint64_t end);

/* Adds time that ended at `end` to a row's sum and to the timeline. Do so before counting bytes. */
RS_INLINE void rs_io_charge(uint64_t *sum, uint64_t ticks, uint64_t end)
{
    rs_io_add(sum, ticks);
    if (RS_LIKELY(end < rs_io_own.bin_end))
        rs_io_add(&rs_io_own.bin->ticks, ticks);
    else
        rs_io_spread(ticks, end);
}

RS_INLINE void rs_io_count(struct rs_file_traffic *traffic, uint64_t bytes)
{
    rs_io_add(&traffic->bytes, bytes);
    rs_io_add(&traffic->requests[rs_request_class(bytes)], 1);
}

#endif

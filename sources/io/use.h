/* Which row a file call counts in, and its timing. As safe as the measures of calls.h. */
#ifndef RS_SOURCES_IO_USE_H
#define RS_SOURCES_IO_USE_H

#include "core/activity.h"
#include "sources/io/function.h"
#include "sources/io/rows.h"

/* The use of a descriptor. It is counted if there is a row. */
struct rs_io_use {
    struct rs_thread *thread;
    struct rs_file_use_row *row;
};

/* A call that is shown in flight and timed, unless it lies beneath MPI. */
struct rs_io_timing {
    struct rs_thread *thread; /* NULL if it is not */
    struct rs_span span;
    uint64_t end, ticks;
};

RS_INLINE struct rs_in_flight rs_io_shown(uint32_t block)
{
    return (struct rs_in_flight){.call = block, .peer = RS_PEER_NONE, .activity = RS_ACTIVITY_IO};
}

struct rs_io_use rs_io_use_of(int descriptor);

void rs_io_begin(struct rs_io_timing *timing, struct rs_thread *thread,
                 const struct rs_io_function *function, uint32_t file);

void rs_io_begin_on(struct rs_io_timing *timing, struct rs_io_use use,
                    const struct rs_io_function *function);

void rs_io_end(struct rs_io_timing *timing);

/* Gives the call's time to one of a row's sums, and to the thread. */
void rs_io_credit_time(const struct rs_io_timing *timing, uint64_t *sum);

/* fileno would set errno for a stream in memory. */
RS_INLINE int rs_io_descriptor_of_stream(intptr_t stream)
{
    return stream ? ((FILE *)stream)->_fileno : -1;
}

#endif

/* Time that a source other than MPI's wrappers gives to an activity, and calls within calls.
 *
 * A span covers one call. Its own time is what the spans and MPI calls within it leave over, but
 * all that happens beneath a call of MPI or UPC stays that call's. Spans end in the reverse order
 * of their starts; one that the program jumped out of must be ended late, or the thread stays in
 * it. Both functions run on `thread`, and are safe in a signal handler. */
#ifndef RS_CORE_ACTIVITY_H
#define RS_CORE_ACTIVITY_H

#include "core/clock.h"
#include "core/marks.h"
#include "core/thread.h"

struct rs_span {
    struct rs_in_flight outer, outer_enclosing;
    uint64_t outer_start;
    uint64_t start, ticks_at_start;
};

RS_INLINE uint64_t rs_ticks_in_activities(const struct rs_thread_row *row)
{
    return row->ticks[RS_ACTIVITY_MPI] + row->ticks[RS_ACTIVITY_IO] +
           row->ticks[RS_ACTIVITY_OPENMP] + row->ticks[RS_ACTIVITY_UPC];
}

/* Shows `call` as in flight from `now` on. */
RS_INLINE void rs_span_begin(struct rs_thread *thread, struct rs_span *span,
                             struct rs_in_flight call, uint64_t now)
{
    struct rs_thread_row *row = thread->row;
    *span = (struct rs_span){row->in_flight, row->enclosing, row->call_start, now,
                             rs_ticks_in_activities(row)};
    if (RS_UNLIKELY(span->outer.communicating)) {
        call.activity = span->outer.activity;
        call.communicating = true;
    } else {
        row->call_start = now;
    }
    rs_thread_mark(thread);
    row->in_flight = row->enclosing = call;
}

/* Shows again what was in flight before, and returns the span's own ticks, which it adds to
 * nothing. That is for a call that rs_call_leave will count. */
RS_INLINE uint64_t rs_span_withdraw(struct rs_thread *thread, const struct rs_span *span,
                                    uint64_t now)
{
    struct rs_thread_row *row = thread->row;
    rs_thread_mark(thread);
    row->in_flight = span->outer;
    row->enclosing = span->outer_enclosing;
    row->call_start = span->outer_start;
    return rs_elapsed(rs_ticks_in_activities(row) - span->ticks_at_start,
                      rs_elapsed(span->start, now));
}

/* The same, but the ticks go to the thread's total for the span's activity. */
RS_INLINE uint64_t rs_span_end(struct rs_thread *thread, const struct rs_span *span, uint64_t now)
{
    enum rs_activity activity = thread->row->enclosing.activity;
    uint64_t ticks = rs_span_withdraw(thread, span, now);
    if (RS_LIKELY(!span->outer.communicating))
        thread->row->ticks[activity] += ticks;
    return ticks;
}

#endif

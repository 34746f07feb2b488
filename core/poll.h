/* Polls that come too fast to time them all. Counts stay exact; the time is estimated and marked.
 *
 * A site's first polls are all timed, and so are any that come microseconds apart. In a tighter
 * loop, a random number of polls go untimed, and are taken to cost what the timed ones lately have.
 */
#ifndef RS_CORE_POLL_H
#define RS_CORE_POLL_H

#include "core/call.h"

/* Whether polls may go untimed at all. */
extern bool rs_polls_sampled;

/* While site->polls_to_skip is not 0, this and rs_poll_leave_untimed may stand for rs_call_enter
 * and rs_poll_leave. */
RS_INLINE void rs_poll_enter_untimed(struct rs_thread *thread, struct rs_site *site,
                                     const struct rs_in_flight *shown)
{
    site->polls_to_skip--;
    thread->row->in_flight = *shown;
}

/* Ends the site's untimed stretch at `now`, after a poll that found something. Keeps errno. */
void rs_poll_found_untimed(struct rs_thread *thread, struct rs_site *site, uint64_t now);

RS_INLINE void rs_poll_leave_untimed(struct rs_thread *thread, struct rs_site *site, bool empty)
{
    struct rs_call_row *row = site->row;
    row->count++;
    thread->row->in_flight = thread->row->enclosing;
    if (RS_LIKELY(empty))
        row->empty_polls++;
    else
        rs_poll_found_untimed(thread, site, rs_ticks());
}

/* Goes before and after a timed poll's first read of the clock, and before its second. A quick poll
 * is a sample of many, and so short that reads out of order would miss much of it. */
RS_INLINE void rs_poll_fence(const struct rs_site *site)
{
    if (site->polls_are_quick)
        rs_clock_fence();
}

/* rs_call_leave for a timed poll. Keeps errno. */
void rs_poll_leave(struct rs_thread *thread, struct rs_site *site, uint64_t start, uint64_t end,
                   bool empty);

/* A site's polls up to one that found something. */
struct rs_poll_loop {
    uint64_t ticks, empty_polls;
};

/* After that poll has left. */
RS_INLINE struct rs_poll_loop rs_poll_end_loop(struct rs_site *site)
{
    struct rs_poll_loop loop = {site->row->ticks - site->ticks_at_find,
                                site->row->empty_polls - site->empty_polls_at_find};
    site->ticks_at_find = site->row->ticks;
    site->empty_polls_at_find = site->row->empty_polls;
    return loop;
}

#endif

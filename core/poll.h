/* Polls that come too fast to time them all. Counts stay exact; the time is estimated and marked.
 *
 * A site's first polls are all timed, and so are any that come microseconds apart. In a tighter
 * loop, a random number of polls go untimed, and the next timed one stands for them. */
#ifndef RS_CORE_POLL_H
#define RS_CORE_POLL_H

#include "core/call.h"

/* Whether polls may go untimed at all. */
extern bool rs_polls_sampled;

/* Whether this poll goes untimed. If so, it is now shown as in flight, and rs_poll_leave_untimed
 * follows; if not, rs_call_enter and rs_poll_leave do. */
RS_INLINE bool rs_poll_enter_untimed(struct rs_thread *thread, struct rs_site *site)
{
    if (RS_UNLIKELY(!site->polls_to_skip))
        return false;
    site->polls_to_skip--;
    thread->row->call = site->id;
    thread->row->peer = RS_PEER_NONE;
    thread->row->in_call = true;
    return true;
}

/* Ends the site's untimed stretch at `now`, after a poll that found something. Keeps errno. */
void rs_poll_found_untimed(struct rs_thread *thread, struct rs_site *site, uint64_t now);

RS_INLINE void rs_poll_leave_untimed(struct rs_thread *thread, struct rs_site *site, bool empty)
{
    site->row->count++;
    thread->row->in_call = false;
    if (RS_LIKELY(empty))
        site->row->empty_polls++;
    else
        rs_poll_found_untimed(thread, site, rs_ticks());
}

/* rs_call_leave for a timed poll. Keeps errno. */
void rs_poll_leave(struct rs_thread *thread, struct rs_site *site, uint64_t start, uint64_t end,
                   bool empty);

#endif

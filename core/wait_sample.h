/* Each site's bounded sample of calls that may have waited (struct rs_wait_samples_block). A call
 * is first offered, and only if that is true are its details passed on. All keep errno. */
#ifndef RS_CORE_WAIT_SAMPLE_H
#define RS_CORE_WAIT_SAMPLE_H

#include "core/call.h"

/* Offers a call that may have waited for the other end of a message. Rather than a key for each,
 * we draw how many will pass before one has a key that is small enough. */
RS_INLINE bool rs_wait_sample_is_due(struct rs_site *site)
{
    ++*site->offered;
    return RS_UNLIKELY(--site->offers_to_skip < 0);
}

RS_INLINE bool rs_wait_sample_is_next(const struct rs_site *site)
{
    return site->offers_to_skip <= 0;
}

/* Offers a call that is known not to be next. */
RS_INLINE void rs_wait_sample_skip(struct rs_site *site)
{
    ++*site->offered;
    site->offers_to_skip--;
}

/* The sample needs no key. */
void rs_wait_sample_message(struct rs_thread *thread, struct rs_site *site,
                            struct rs_wait_sample sample);

RS_INLINE uint64_t rs_collective_key(uint64_t comm, uint64_t number)
{
    return rs_mix(comm + (number + 1) * RS_GOLDEN);
}

/* Offers a call that waited for the collective with that number on that communicator. */
RS_INLINE bool rs_wait_sample_is_wanted(struct rs_site *site, uint64_t comm, uint64_t number)
{
    ++*site->offered;
    return RS_UNLIKELY(rs_collective_key(comm, number) < site->sample_below);
}

void rs_wait_sample_collective(struct rs_thread *thread, struct rs_site *site, uint64_t ticks,
                               const struct rs_transfer *collective);

/* Both steps at once, for a message or for what rs_collective_sample gave. */
void rs_wait_sample_offer(struct rs_thread *thread, struct rs_site *site,
                          struct rs_wait_sample sample);

/* All but the time. */
struct rs_wait_sample rs_collective_sample(const struct rs_thread *thread,
                                           const struct rs_transfer *collective);

/* As in struct rs_wait_sample, up to the latest call that was counted. */
RS_INLINE uint32_t rs_outside_kiloticks(const struct rs_thread *thread)
{
    uint64_t outside = thread->row->call_end - thread->row->call_ticks;
    uint64_t kiloticks = rs_elapsed(thread->outside_mark, outside) >> 10;
    return kiloticks < UINT32_MAX ? (uint32_t)kiloticks : UINT32_MAX;
}

/* After a collective has been offered. The call must have been counted before them. */
RS_INLINE void rs_collective_passed(struct rs_thread *thread)
{
    thread->outside_mark = thread->row->call_end - thread->row->call_ticks;
    thread->overrun = 0;
    thread->came_from = 0;
}

#endif

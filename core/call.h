/* Counts and times of communication calls, by function, call site and region. MPI's wrappers and
 * the GASP adapter feed it. Every function runs on `thread` and keeps errno. */
#ifndef RS_CORE_CALL_H
#define RS_CORE_CALL_H

#include "core/region.h"
#include "core/timeline.h"
#include "sources/trace/log.h"

/* A function that can be called. Its owner keeps it for the life of the process. */
struct rs_function {
    const char *name;
    enum rs_activity activity;
    enum rs_category category;
    unsigned traits;     /* enum rs_trait */
    bool moves_no_bytes; /* none are credited to its sites, so it needs no histogram */
    /* These start as 0, and are core's to set. */
    uint32_t id;
    struct rs_sizes_row *shared_sizes;
};

enum { RS_SITE_MEMO_WORDS = 9 };

/* One thread's calls of one function from one place in one region. What most calls use is first. */
struct rs_site {
    /* For rs_site_expected. */
    uint64_t key;
    const struct rs_region *region;
    struct rs_site *successor;
    uint64_t stamp; /* see rs_site_stamp */
    struct rs_call_row *row;
    struct rs_sizes_row *sizes;
    uint32_t id;            /* the row's */
    uint32_t polls_to_skip; /* for poll.h */
    /* For sample.h. */
    uint64_t sample_below;
    struct rs_wait_samples_block *samples;
    /* The function's owner's, to remember the last call's arguments in. It starts as zeros. */
    uint64_t memo[RS_SITE_MEMO_WORDS];
    struct rs_site *former_successor;
    struct rs_poll_history *polls;
    struct rs_function *function;
    const struct rs_site_block *place; /* NULL in an "(other)" or muted site */
    bool polls_are_quick;              /* for poll.h */
    bool muted; /* its calls are followed but not counted; row and sizes lead nowhere */
};

extern uint64_t rs_site_era __attribute__((visibility("hidden")));

/* A function's owner may stamp a site at which it has found nothing unusual, and then check the
 * stamp alone. Take it before looking. It also tells the function, and is never 0. */
RS_INLINE uint64_t rs_site_stamp(const struct rs_function *function)
{
    return __atomic_load_n(&rs_site_era, __ATOMIC_RELAXED) + (uintptr_t)function;
}

/* Voids every stamp, after a change to something that they stand for. Thread-safe. */
void rs_sites_unstamp(void) RS_SHARED(sites_unstamp);

RS_INLINE uint64_t rs_site_scope(const struct rs_thread *thread, const struct rs_function *function)
{
    return (uint64_t)thread->region->id << 32 | (uint32_t)(uintptr_t)function;
}

/* Stands in a thread's map for a site whose code has been unloaded. It is muted. */
extern struct rs_site rs_unloaded_site RS_SHARED(unloaded_site);

/* The site filed under `key` (a return address, or any hash of the place) in the current region,
 * or NULL if there is none yet. */
RS_INLINE struct rs_site *rs_site_find(const struct rs_thread *thread,
                                       const struct rs_function *function, uint64_t key)
{
    struct rs_site *site = rs_map_get(&thread->sites, key, rs_site_scope(thread, function));
    return site == &rs_unloaded_site ? NULL : site;
}

/* Programs repeat themselves, so the site that followed the last one before is tried first. That
 * needs no hash, and walks memory in the order in which it was laid out. Never a muted site. */
RS_INLINE struct rs_site *rs_site_guess(const struct rs_thread *thread)
{
    return thread->last_site->successor;
}

RS_INLINE bool rs_site_is_here(const struct rs_thread *thread, const struct rs_site *site,
                               uint64_t key)
{
    return RS_LIKELY(site->key == key) && RS_LIKELY(site->region == thread->region);
}

/* A site in a loop has two successors: itself, and the one after the loop. If the other one is
 * here, this makes it the guess and returns it; else NULL. */
RS_INLINE struct rs_site *rs_site_guess_again(const struct rs_thread *thread, uint64_t key)
{
    struct rs_site *last = thread->last_site;
    struct rs_site *former = last->former_successor;
    if (!rs_site_is_here(thread, former, key))
        return NULL;
    last->former_successor = last->successor;
    return last->successor = former;
}

/* The guess, if it is right; else NULL. */
RS_INLINE struct rs_site *rs_site_expected(struct rs_thread *thread,
                                           const struct rs_function *function, uint64_t key)
{
    struct rs_site *site = rs_site_guess(thread);
    if (RS_UNLIKELY(!rs_site_is_here(thread, site, key) || site->function != function))
        return NULL;
    thread->last_site = site;
    return site;
}

/* rs_site_find after a wrong guess, which it corrects. NULL for a muted site too. */
struct rs_site *rs_site_unexpected(struct rs_thread *thread, const struct rs_function *function,
                                   uint64_t key);

/* Each files a new site under `key`. Never NULL: a full record gives the "(other)" site. */
struct rs_site *rs_site_add(struct rs_thread *thread, struct rs_function *function, uint64_t key,
                            const void *const *return_addresses, size_t count) RS_SHARED(site_add);
struct rs_site *rs_site_add_source(struct rs_thread *thread, struct rs_function *function,
                                   uint64_t key, const char *file, uint32_t line)
    RS_SHARED(site_add_source);

/* The thread's muted site for a function. Never NULL. */
struct rs_site *rs_site_muted(struct rs_thread *thread, struct rs_function *function);

/* Files one of the thread's sites under another key as well. */
void rs_site_file(struct rs_thread *thread, uint64_t key, struct rs_site *site);

/* Makes every thread forget the keys of its sites in an unloaded module. Any thread may call it. */
void rs_sites_unload(uint32_t module);

/* Slow paths of the functions below. */
void rs_call_notify_enter(struct rs_thread *thread, struct rs_site *site)
    RS_SHARED(call_notify_enter);
void rs_call_notify_leave(struct rs_thread *thread, struct rs_site *site, uint64_t start,
                          uint64_t end) RS_SHARED(call_notify_leave);
struct rs_pair_row *rs_pair_add(struct rs_thread *thread, int32_t peer, enum rs_pair_kind kind)
    RS_SHARED(pair_add);

/* rs_call_enter without the observers. */
RS_INLINE uint64_t rs_call_show(struct rs_thread *thread, struct rs_site *site, int32_t peer,
                                uint64_t (*clock)(void))
{
    struct rs_thread_row *state = thread->row;
    uint64_t start = clock();
    state->call_start = start;
    state->in_flight = (struct rs_in_flight){site->id, peer, site->function->activity, true};
    return start;
}

/* Shows the call as in flight and returns its start. peer is a world rank or RS_PEER_*. */
RS_INLINE uint64_t rs_call_enter(struct rs_thread *thread, struct rs_site *site, int32_t peer)
{
    if (RS_UNLIKELY(rs_observed.call_entries))
        rs_call_notify_enter(thread, site);
    return rs_call_show(thread, site, peer, rs_ticks);
}

RS_INLINE void rs_row_count(struct rs_call_row *row, uint64_t ticks)
{
    row->count++;
    row->ticks += ticks;
    if (RS_UNLIKELY(ticks < row->min))
        row->min = ticks;
    if (RS_UNLIKELY(ticks > row->max))
        row->max = ticks;
}

/* rs_call_leave without the observers. `end` must not be before `start`. */
RS_INLINE void rs_call_count(struct rs_thread *thread, struct rs_site *site, uint64_t start,
                             uint64_t end)
{
    struct rs_thread_row *state = thread->row;
    struct rs_call_row *row = site->row;
    uint64_t ticks = end - start;
    rs_row_count(row, ticks);
    if (RS_LIKELY(start >= state->call_end))
        row->ticks_before += start - state->call_end;
    state->call_end = end;
    state->call_ticks += ticks;
    state->ticks[site->function->activity] += ticks;
    state->in_flight = state->enclosing;
    if (RS_UNLIKELY(end >= thread->next_tick))
        rs_timeline_tick(thread, site->function->traits & RS_TRAIT_MPI ? start : end, end);
}

/* Counts the call. Credit its bytes first. */
RS_INLINE void rs_call_leave(struct rs_thread *thread, struct rs_site *site, uint64_t start,
                             uint64_t end)
{
    rs_call_count(thread, site, start, end > start ? end : start);
    if (RS_UNLIKELY(rs_observed.calls)) {
        struct rs_log *log = rs_log_shortcut(thread);
        bool is_poll = site->function->category == RS_CATEGORY_POLL;
        if (!log || !rs_log_try_call(log, site->id, is_poll, start, end))
            rs_call_notify_leave(thread, site, start, end);
    }
}

/* Counts a call of RS_CATEGORY_LIFECYCLE, which stays out of the thread's totals. */
void rs_call_leave_lifecycle(struct rs_thread *thread, struct rs_site *site, uint64_t start,
                             uint64_t end);

RS_INLINE size_t rs_size_bucket(uint64_t bytes)
{
    return 63 - (size_t)__builtin_clzll(bytes << 1 | 1);
}

/* Each credits one message to a site of this thread. */
RS_INLINE void rs_site_sent(struct rs_thread *thread, struct rs_site *site, uint64_t bytes)
{
    site->row->bytes_sent += bytes;
    site->sizes->sent[rs_size_bucket(bytes)]++;
    thread->row->bytes += bytes;
}

RS_INLINE void rs_site_received(struct rs_thread *thread, struct rs_site *site, uint64_t bytes)
{
    site->row->bytes_recv += bytes;
    site->sizes->received[rs_size_bucket(bytes)]++;
    thread->row->bytes += bytes;
}

/* The same for a site of another thread, whose transfer this one completed. */
void rs_site_received_elsewhere(struct rs_thread *thread, struct rs_site *site, uint64_t bytes);

/* Takes back a point-to-point message that this thread credited, since it was cancelled. */
void rs_site_unsend(struct rs_thread *thread, struct rs_site *site, int32_t peer, uint64_t bytes);

/* The row for a world rank, or for RS_PEER_OTHER_WORLD; NULL if there is none yet. */
RS_INLINE struct rs_pair_row *rs_pair_find(const struct rs_thread *thread, int32_t peer,
                                           enum rs_pair_kind kind)
{
    return rs_map_get(&thread->pairs, (uint32_t)peer, kind);
}

/* The same, but never NULL. */
RS_INLINE struct rs_pair_row *rs_pair_of(struct rs_thread *thread, int32_t peer,
                                         enum rs_pair_kind kind)
{
    struct rs_pair_row *pair = rs_pair_find(thread, peer, kind);
    return RS_LIKELY(pair) ? pair : rs_pair_add(thread, peer, kind);
}

/* Counts one message there. */
RS_INLINE void rs_pair_count(struct rs_thread *thread, int32_t peer, enum rs_pair_kind kind,
                             uint64_t bytes)
{
    struct rs_pair_row *pair = rs_pair_of(thread, peer, kind);
    pair->messages++;
    pair->bytes += bytes;
}

#endif

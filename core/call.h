/* Counts and times of communication calls, by function, call site and region. MPI's wrappers and
 * the GASP adapter feed it. Every function runs on `thread` and keeps errno. */
#ifndef RS_CORE_CALL_H
#define RS_CORE_CALL_H

#include "core/region.h"
#include "core/timeline.h"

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

/* One thread's calls of one function from one place in one region. What most calls use is first. */
struct rs_site {
    struct rs_call_row *row;
    struct rs_sizes_row *sizes;
    uint32_t id;            /* the row's */
    uint32_t polls_to_skip; /* for poll.h */
    /* For wait_sample.h. */
    uint64_t *offered; /* the samples' count, or offered_before until there are any */
    int64_t offers_to_skip;
    uint64_t sample_below, skipped_below, offered_before;
    struct rs_wait_samples_block *samples;

    struct rs_poll_history *polls;
    uint64_t ticks_at_find, empty_polls_at_find; /* the row's, after the latest poll that found */
    struct rs_function *function;
    const struct rs_site_block *place; /* NULL in an "(other)" or muted site */
    uint32_t routes;                   /* for the function's owner to count in */
    bool polls_are_quick;              /* for poll.h */
    bool muted; /* its calls are followed but not counted; row and sizes lead nowhere */
    bool unloaded;
};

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

/* Each files a new site under `key`. Never NULL: a full record gives the "(other)" site. */
struct rs_site *rs_site_add(struct rs_thread *thread, struct rs_function *function, uint64_t key,
                            const void *const *return_addresses, size_t count) RS_SHARED(site_add);
struct rs_site *rs_site_add_source(struct rs_thread *thread, struct rs_function *function,
                                   uint64_t key, const char *file, uint32_t line)
    RS_SHARED(site_add_source);
struct rs_site *rs_site_add_script(struct rs_thread *thread, struct rs_function *function,
                                   uint64_t key, const void *return_address,
                                   const struct rs_code *lines, size_t count);

/* The thread's muted site for a function. Never NULL. */
struct rs_site *rs_site_muted(struct rs_thread *thread, struct rs_function *function);

/* Files one of the thread's sites under another key as well. */
void rs_site_file(struct rs_thread *thread, uint64_t key, struct rs_site *site);

/* Makes every thread forget the keys of its sites in an unloaded module. Any thread may call it. */
void rs_sites_unload(uint32_t module);

/* A further row of the site, whose calls also count in a communicator's totals and, unless `pair`
 * is NULL, as a message each. The same arguments give the same row. NULL if there is no room. */
struct rs_call_row *rs_site_row_for(struct rs_thread *thread, struct rs_site *site,
                                    const struct rs_comm_use_row *use,
                                    const struct rs_pair_row *pair);

/* The site may be another thread's. */
RS_INLINE void rs_site_mark(struct rs_site *site, enum rs_call_flag flag)
{
    __atomic_fetch_or(&site->row->flags, flag, __ATOMIC_RELAXED);
}

RS_INLINE void rs_call_notify_enter(struct rs_thread *thread, struct rs_site *site)
{
    RS_NOTIFY_OBSERVED(call_enter, (thread, site));
}

RS_INLINE void rs_call_notify_leave(struct rs_thread *thread, struct rs_site *site, uint64_t start,
                                    uint64_t end)
{
    RS_NOTIFY_OBSERVED(call_leave, (thread, site, start, end));
}

RS_INLINE void rs_notify_transfer(struct rs_thread *thread, const struct rs_transfer *transfer)
{
    RS_NOTIFY_OBSERVED(transfer, (thread, transfer));
}

/* Shows the call as in flight and returns its start. peer is a world rank or RS_PEER_*. */
RS_INLINE uint64_t rs_call_enter(struct rs_thread *thread, struct rs_site *site, int32_t peer)
{
    rs_call_notify_enter(thread, site);
    uint64_t start = thread->row->call_start = rs_ticks();
    thread->row->in_flight = (struct rs_in_flight){site->id, peer, site->function->activity, true};
    return start;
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

/* The arithmetic of rs_call_leave, in any row of the site. Returns the ticks. */
RS_INLINE uint64_t rs_call_count(struct rs_thread_row *totals, struct rs_call_row *row,
                                 enum rs_activity activity, uint64_t start, uint64_t end)
{
    uint64_t previous_end = totals->call_end;
    totals->call_end = end;
    uint64_t ticks = rs_elapsed(start, end);
    row->ticks_before += rs_elapsed(previous_end, start);
    rs_row_count(row, ticks);
    totals->call_ticks += ticks;
    totals->ticks[activity] += ticks;
    return ticks;
}

/* Counts the call. Credit its bytes first. */
RS_INLINE void rs_call_leave(struct rs_thread *thread, struct rs_site *site, uint64_t start,
                             uint64_t end)
{
    enum rs_activity activity = site->function->activity;
    rs_call_count(thread->row, site->row, activity, start, end);
    thread->row->in_flight = thread->row->enclosing;
    if (RS_UNLIKELY(end >= thread->row->next_tick))
        rs_timeline_tick(thread, activity == RS_ACTIVITY_UPC ? end : start, end);
    rs_call_notify_leave(thread, site, start, end);
}

/* Counts a call of RS_CATEGORY_LIFECYCLE, which stays out of the thread's totals. */
void rs_call_leave_lifecycle(struct rs_thread *thread, struct rs_site *site, uint64_t start,
                             uint64_t end);

RS_INLINE size_t rs_size_bucket(uint64_t bytes)
{
    size_t bucket = bytes << 1 | 1;
#ifdef __x86_64__ /* GCC makes up to six instructions of the other */
    __asm__("bsr %0, %0" : "+r"(bucket) : : "cc");
    return bucket;
#else
    return 63 - (size_t)__builtin_clzll(bucket);
#endif
}

enum rs_direction { RS_SENT, RS_RECEIVED };

RS_INLINE void rs_row_credit(struct rs_thread_row *totals, struct rs_call_row *row,
                             struct rs_sizes_row *sizes, enum rs_direction way, uint64_t bytes)
{
    *(way == RS_SENT ? &row->bytes_sent : &row->bytes_recv) += bytes;
    uint64_t *buckets = way == RS_SENT ? sizes->sent : sizes->received;
    buckets[rs_size_bucket(bytes)]++;
    totals->bytes += bytes;
}

/* Credits one message to a site of this thread. */
RS_INLINE void rs_site_credit(struct rs_thread *thread, struct rs_site *site, enum rs_direction way,
                              uint64_t bytes)
{
    rs_row_credit(thread->row, site->row, site->sizes, way, bytes);
}

/* The same for a site of another thread, whose transfer this one completed. */
void rs_site_received_elsewhere(struct rs_thread *thread, struct rs_site *site, uint64_t bytes);

struct rs_pair_row *rs_pair_add(struct rs_thread *thread, int32_t peer, enum rs_pair_kind kind)
    RS_SHARED(pair_add);

/* The row for a world rank, or for RS_PEER_OTHER_WORLD. Never NULL. */
RS_INLINE struct rs_pair_row *rs_pair_of(struct rs_thread *thread, int32_t peer,
                                         enum rs_pair_kind kind)
{
    struct rs_pair_row *pair = rs_map_get(&thread->pairs, (uint32_t)peer, kind);
    return RS_LIKELY(pair) ? pair : rs_pair_add(thread, peer, kind);
}

RS_INLINE void rs_pair_count(struct rs_pair_row *pair, uint64_t bytes)
{
    pair->messages++;
    pair->bytes += bytes;
}

#endif

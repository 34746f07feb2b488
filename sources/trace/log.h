/* Each thread's log of entries, in chunks of the record that come from one bounded supply.
 * Every function keeps errno. */
#ifndef RS_SOURCES_TRACE_LOG_H
#define RS_SOURCES_TRACE_LOG_H

#include "base/formats/trace.h"
#include "core/clock.h"
#include "core/source.h"
#include "core/thread.h"

enum { RS_TRACE_BYTES_PER_EVENT = 128 }; /* of the source's share */

extern struct rs_source rs_trace_source RS_LOCAL;

/* Starts zeroed. It is the source's state in a thread. */
struct rs_log {
    char *cursor, *limit;
    struct rs_block *chunk;
    uint32_t allowance; /* events that this thread may add before it asks for more */
    bool transferred;   /* whether the call in flight has */
    /* The latest run of empty polls, while only region boundaries have followed it. */
    struct rs_polls_entry *polls;
    const struct rs_region *polls_region;
};

/* Sets the supply, once. It touches the pages that so many events typically need, because a page
 * fault costs as much as a hundred events. */
void rs_log_supply(uint64_t events);

/* Each adds an entry, and is false if the supply has run out. */
bool rs_log_region(struct rs_log *log, const struct rs_thread *thread, enum rs_entry_kind kind,
                   const struct rs_region *region, uint64_t now);
bool rs_log_call(struct rs_log *log, const struct rs_thread *thread, const struct rs_site *site,
                 uint64_t start, uint64_t end);
bool rs_log_transfer(struct rs_log *log, const struct rs_thread *thread,
                     const struct rs_transfer *transfer);

/* For an entry that counts as 0 or 1 events. */
RS_INLINE bool rs_log_has_room(const struct rs_log *log, size_t size, unsigned events)
{
    return RS_LIKELY((size_t)(log->limit - log->cursor) >= size && log->allowance >= events);
}

/* Shows a reader the entry that was written at the cursor. */
RS_INLINE void rs_log_commit(struct rs_log *log, size_t size, unsigned events)
{
    char *cursor = log->cursor += size;
    log->allowance -= events;
    __atomic_store_n(&log->chunk->filled, cursor - (char *)log->chunk, __ATOMIC_RELEASE);
}

/* The quick ways of rs_log_call and rs_log_transfer. Where they do not apply, they do nothing and
 * are false. */
RS_INLINE bool rs_log_try_call(struct rs_log *log, uint32_t call, bool is_poll, uint64_t start,
                               uint64_t end)
{
    if (is_poll && !log->transferred) {
        struct rs_polls_entry *polls = log->polls;
        if (!polls || log->cursor != (char *)(polls + 1))
            return false;
        polls->span.end = end;
        polls->count++;
        polls->ticks += rs_elapsed(start, end);
        return true;
    }
    if (!rs_log_has_room(log, sizeof(struct rs_call_entry), 1))
        return false;
    *(struct rs_call_entry *)log->cursor = (struct rs_call_entry){RS_ENTRY_CALL, call, start, end};
    log->transferred = false;
    log->polls = NULL;
    rs_log_commit(log, sizeof(struct rs_call_entry), 1);
    return true;
}

RS_INLINE bool rs_log_try_transfer(struct rs_log *log, const struct rs_transfer *transfer)
{
    if (!rs_log_has_room(log, sizeof(struct rs_transfer_entry), 0))
        return false;
    _Static_assert(sizeof *transfer == sizeof(struct rs_transfer_entry), "it is laid out the same");
    struct rs_transfer *entry = (struct rs_transfer *)log->cursor;
    *entry = *transfer;
    entry->header = RS_ENTRY_TRANSFER;
    log->transferred = true;
    rs_log_commit(log, sizeof(struct rs_transfer_entry), 0);
    return true;
}

#endif

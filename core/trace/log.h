/* Each thread's log of entries, in chunks of the record that come from one bounded supply.
 * Every function keeps errno. Those that add an entry return false once the supply has run out. */
#ifndef RS_CORE_TRACE_LOG_H
#define RS_CORE_TRACE_LOG_H

#include "core/call.h"
#include "core/trace/trace_format.h"

/* Starts zeroed. */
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

/* Slow path of rs_log_room. */
bool rs_log_refill(struct rs_log *log, uint16_t thread, size_t size, unsigned events);

bool rs_log_empty_poll(struct rs_log *log, const struct rs_thread *thread,
                       const struct rs_site *site, uint64_t start, uint64_t end);

/* Makes room at the cursor for an entry that counts as 0 or 1 events. */
RS_INLINE bool rs_log_room(struct rs_log *log, const struct rs_thread *thread, size_t size,
                           unsigned events)
{
    if (RS_LIKELY((size_t)(log->limit - log->cursor) >= size && log->allowance >= events))
        return true;
    return rs_log_refill(log, thread->number, size, events);
}

/* Shows a reader the entry that was written at the cursor. */
RS_INLINE void rs_log_commit(struct rs_log *log, size_t size, unsigned events)
{
    log->cursor += size;
    log->allowance -= events;
    __atomic_store_n(&log->chunk->filled, log->cursor - (char *)log->chunk, __ATOMIC_RELEASE);
}

RS_INLINE bool rs_log_region(struct rs_log *log, const struct rs_thread *thread,
                             enum rs_entry_kind kind, const struct rs_region *region, uint64_t now)
{
    if (!rs_log_room(log, thread, sizeof(struct rs_region_entry), 1))
        return false;
    *(struct rs_region_entry *)log->cursor = (struct rs_region_entry){kind, region->id, now};
    rs_log_commit(log, sizeof(struct rs_region_entry), 1);
    return true;
}

RS_INLINE bool rs_log_call(struct rs_log *log, const struct rs_thread *thread,
                           const struct rs_site *site, uint64_t start, uint64_t end)
{
    if (!log->transferred && site->function->category == RS_CATEGORY_POLL)
        return rs_log_empty_poll(log, thread, site, start, end);
    log->transferred = false;
    log->polls = NULL;
    if (!rs_log_room(log, thread, sizeof(struct rs_call_entry), 1))
        return false;
    *(struct rs_call_entry *)log->cursor =
        (struct rs_call_entry){RS_ENTRY_CALL, site->id, start, end};
    rs_log_commit(log, sizeof(struct rs_call_entry), 1);
    return true;
}

RS_INLINE bool rs_log_transfer(struct rs_log *log, const struct rs_thread *thread,
                               const struct rs_transfer *transfer)
{
    if (!rs_log_room(log, thread, sizeof(struct rs_transfer_entry), 0))
        return false;
    bool collective =
        transfer->kind == RS_TRANSFER_COLLECTIVE || transfer->kind == RS_TRANSFER_COLLECTIVE_DONE;
    *(struct rs_transfer_entry *)log->cursor = (struct rs_transfer_entry){
        .kind = RS_ENTRY_TRANSFER,
        .transfer = transfer->kind,
        .pending = transfer->pending,
        .synchronous = transfer->synchronous,
        .wildcard = transfer->wildcard,
        .peer = transfer->peer,
        .tag_or_members = collective ? transfer->members : transfer->tag,
        .comm = transfer->comm,
        .bytes = transfer->bytes,
        .order = transfer->order,
        .posted = transfer->posted,
    };
    log->transferred = true;
    rs_log_commit(log, sizeof(struct rs_transfer_entry), 0);
    return true;
}

#endif

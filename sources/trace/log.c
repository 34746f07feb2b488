#include "sources/trace/log.h"

#include "core/arena.h"
#include "core/call.h"
#include "core/record.h"

enum {
    LARGEST_CHUNK = 32 << 10,
    FEWEST_CHUNKS = 16, /* so that several threads can share a small window */
    TYPICAL_BYTES_PER_EVENT = 64,
    SMALLEST_PAGE = 4096,
    EVENTS_AT_A_TIME = 64,
    SPIN_MICROSECONDS = 2,
};

static struct {
    int64_t events;
    size_t chunk_size;
    struct rs_block **ready;
    size_t ready_count, taken;
    uint64_t spin_ticks;
} supply;

static struct rs_block *new_chunk(void)
{
    struct rs_block head = {.kind = RS_BLOCK_TRACE_CHUNK};
    return rs_record_append(&head, sizeof head, supply.chunk_size, rs_trace_source.room);
}

void rs_log_supply(uint64_t events)
{
    size_t share = events / FEWEST_CHUNKS * RS_TRACE_BYTES_PER_EVENT;
    supply.chunk_size = share < LARGEST_CHUNK ? share : LARGEST_CHUNK;
    supply.events = (int64_t)events;
    supply.spin_ticks = rs_ticks_per_second() * SPIN_MICROSECONDS / 1000000;

    size_t wanted = events * TYPICAL_BYTES_PER_EVENT / supply.chunk_size;
    supply.ready = rs_arena_allocate(wanted * sizeof *supply.ready);
    while (supply.ready && supply.ready_count < wanted) {
        struct rs_block *chunk = new_chunk();
        if (!chunk)
            break;
        for (size_t end = supply.chunk_size; end > sizeof *chunk;) {
            ((volatile char *)chunk)[end - 1] = 0;
            end -= end < SMALLEST_PAGE ? end : SMALLEST_PAGE;
        }
        supply.ready[supply.ready_count++] = chunk;
    }
}

static bool take_events(struct rs_log *log)
{
    int64_t left = __atomic_fetch_sub(&supply.events, EVENTS_AT_A_TIME, __ATOMIC_RELAXED);
    if (left > 0)
        log->allowance = left < EVENTS_AT_A_TIME ? left : EVENTS_AT_A_TIME;
    return left > 0;
}

static bool take_chunk(struct rs_log *log, uint16_t thread)
{
    size_t next = __atomic_fetch_add(&supply.taken, 1, __ATOMIC_RELAXED);
    struct rs_block *chunk = next < supply.ready_count ? supply.ready[next] : new_chunk();
    if (!chunk)
        return false;
    chunk->thread = thread;
    log->chunk = chunk;
    log->cursor = (char *)chunk + sizeof *chunk;
    log->limit = (char *)chunk + supply.chunk_size;
    log->polls = NULL;
    return true;
}

static bool make_room(struct rs_log *log, const struct rs_thread *thread, size_t size,
                      unsigned events)
{
    if (log->allowance < events && !take_events(log))
        return false;
    return rs_log_has_room(log, size, events) || take_chunk(log, thread->number);
}

bool rs_log_region(struct rs_log *log, const struct rs_thread *thread, enum rs_entry_kind kind,
                   const struct rs_region *region, uint64_t now)
{
    if (!make_room(log, thread, sizeof(struct rs_region_entry), 1))
        return false;
    *(struct rs_region_entry *)log->cursor = (struct rs_region_entry){kind, region->id, now};
    rs_log_commit(log, sizeof(struct rs_region_entry), 1);
    return true;
}

bool rs_log_transfer(struct rs_log *log, const struct rs_thread *thread,
                     const struct rs_transfer *transfer)
{
    return make_room(log, thread, sizeof(struct rs_transfer_entry), 0) &&
           rs_log_try_transfer(log, transfer);
}

/* A loop that spins through regions on its way back to a poll gives up their boundaries. */
static void rejoin_polls(struct rs_log *log, const struct rs_thread *thread, uint64_t start)
{
    if (!log->polls || thread->region != log->polls_region ||
        rs_elapsed(log->polls->span.end, start) > supply.spin_ticks)
        return;
    char *after_polls = (char *)(log->polls + 1);
    log->allowance += (log->cursor - after_polls) / sizeof(struct rs_region_entry);
    log->cursor = after_polls;
    rs_log_commit(log, 0, 0);
}

bool rs_log_call(struct rs_log *log, const struct rs_thread *thread, const struct rs_site *site,
                 uint64_t start, uint64_t end)
{
    if (log->transferred || site->function->category != RS_CATEGORY_POLL)
        return make_room(log, thread, sizeof(struct rs_call_entry), 1) &&
               rs_log_try_call(log, site->id, false, start, end);

    rejoin_polls(log, thread, start);
    if (rs_log_try_call(log, site->id, true, start, end))
        return true;
    if (!make_room(log, thread, sizeof *log->polls, 1))
        return false;
    log->polls = (struct rs_polls_entry *)log->cursor;
    log->polls_region = thread->region;
    *log->polls =
        (struct rs_polls_entry){{RS_ENTRY_POLLS, site->id, start, end}, 1, rs_elapsed(start, end)};
    rs_log_commit(log, sizeof *log->polls, 1);
    return true;
}

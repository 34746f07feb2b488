#include "output/stages/trace/events.h"

#include "base/command/memory.h"
#include "base/formats/trace.h"
#include "base/formats/transfer.h"

#include <stdlib.h>

struct event_row {
    int32_t rank, thread;
    rs_text kind, region, function, site, caller;
    double start, end;
    int64_t count;
    double between;
};

static const struct rs_column event_columns[] = {
    RS_COLUMN(struct event_row, rank, "", "rank in the world"),
    RS_COLUMN(struct event_row, thread, "", "thread; 0 is the main one"),
    RS_TEXT_COLUMN(struct event_row, kind,
                   "call, polls (a run that found nothing), enter or leave"),
    RS_TEXT_COLUMN(struct event_row, region, "path of the region entered, left or called from"),
    RS_TEXT_COLUMN(struct event_row, function, "the function called; of polls, the first"),
    RS_TEXT_COLUMN(struct event_row, site, "where it was called"),
    RS_TEXT_COLUMN(struct event_row, caller, "the function around the site"),
    RS_COLUMN(struct event_row, start, "s", "by the rank's clock, from the return of MPI_Init"),
    RS_COLUMN(struct event_row, end, "s", "as start; equal to it for enter and leave"),
    RS_COLUMN(struct event_row, count, "", "calls that the row stands for"),
    RS_COLUMN(struct event_row, between, "s", "time outside MPI between the polls of a run"),
};

struct transfer_row {
    int32_t rank;
    int64_t event;
    rs_text kind;
    int8_t pending, synchronous, wildcard;
    int32_t peer, tag, members;
    uint64_t comm, bytes, order;
    double posted;
};

static const struct rs_column transfer_columns[] = {
    RS_COLUMN(struct transfer_row, rank, "", "rank in the world"),
    RS_COLUMN(struct transfer_row, event, "", "the call's row in trace_events, from 0"),
    RS_TEXT_COLUMN(struct transfer_row, kind,
                   "send, send_done, receive, probe, collective, collective_done or one_sided"),
    RS_COLUMN(struct transfer_row, pending, "", "1 if a later call completes it"),
    RS_COLUMN(struct transfer_row, synchronous, "", "1 for MPI_Ssend and its like"),
    RS_COLUMN(struct transfer_row, wildcard, "", "1 if it was posted with MPI_ANY_SOURCE"),
    RS_COLUMN(struct transfer_row, peer, "", "world rank of the peer or root; -1 if it has none"),
    RS_COLUMN(struct transfer_row, tag, "", "a message's tag, else -1"),
    RS_COLUMN(struct transfer_row, members, "", "ranks that take part in a collective, else -1"),
    RS_COLUMN(struct transfer_row, comm, "", "the communicator's id"),
    RS_COLUMN(struct transfer_row, bytes, "B", "size; of a collective, sent and received"),
    RS_COLUMN(struct transfer_row, order, "",
              "a collective's number on its communicator; a message's among its thread's"),
    RS_COLUMN(struct transfer_row, posted, "s", "start of the call that posted it"),
};

static const size_t entry_sizes[RS_ENTRY_KINDS] = {
    [RS_ENTRY_CALL] = sizeof(struct rs_call_entry),
    [RS_ENTRY_POLLS] = sizeof(struct rs_polls_entry),
    [RS_ENTRY_ENTER] = sizeof(struct rs_region_entry),
    [RS_ENTRY_LEAVE] = sizeof(struct rs_region_entry),
    [RS_ENTRY_TRANSFER] = sizeof(struct rs_transfer_entry),
};

static const char *const entry_names[RS_ENTRY_KINDS] = {
    [RS_ENTRY_CALL] = "call",
    [RS_ENTRY_POLLS] = "polls",
    [RS_ENTRY_ENTER] = "enter",
    [RS_ENTRY_LEAVE] = "leave",
};

static const char *const transfer_names[] = {
    [RS_TRANSFER_SEND] = "send",
    [RS_TRANSFER_SEND_DONE] = "send_done",
    [RS_TRANSFER_RECEIVE] = "receive",
    [RS_TRANSFER_PROBE] = "probe",
    [RS_TRANSFER_COLLECTIVE] = "collective",
    [RS_TRANSFER_COLLECTIVE_DONE] = "collective_done",
    [RS_TRANSFER_ONE_SIDED] = "one_sided",
};

/* The way through one rank's entries. */
struct walk {
    struct rs_event_tables *tables;
    const struct rs_rank *rank;
    uint64_t opened, closed;
    int64_t recorded;
    rs_text entry_texts[RS_ENTRY_KINDS], transfer_texts[RS_COUNT_OF(transfer_names)];
    /* Of the current thread. */
    int32_t thread;
    bool begun;
    uint64_t now;
    const struct rs_region_stats *region;
    struct rs_transfer_entry *transfers; /* of the call to come */
    size_t transfer_count, transfer_capacity;
};

void rs_event_tables_begin(struct rs_event_tables *tables, struct rs_job *job)
{
    tables->events =
        RS_JOB_TABLE(job, "trace_events",
                     "calls and region boundaries in the window, thread by thread", event_columns);
    tables->transfers =
        RS_JOB_TABLE(job, "trace_transfers",
                     "what the window's calls sent, received or took part in", transfer_columns);
}

/* Keeps a thread's times in order and within the window. */
static double advance(struct walk *walk, uint64_t tick)
{
    if (tick > walk->now)
        walk->now = tick < walk->closed ? tick : walk->closed;
    return rs_trace_seconds(walk->rank, walk->now);
}

static void add_event(struct walk *walk, enum rs_entry_kind kind, struct event_row *row)
{
    row->rank = walk->rank->rank;
    row->thread = walk->thread;
    row->kind = walk->entry_texts[kind];
    row->region = walk->region ? walk->region->path : 0;
    rs_table_append(walk->tables->events, row);
    walk->tables->event_count++;
}

static const struct rs_region_stats *parent_of(const struct walk *walk,
                                               const struct rs_region_stats *region)
{
    return region && region->parent >= 0 ? &walk->rank->regions[region->parent] : NULL;
}

/* Leaves and enters regions until `target` (may be NULL) is the innermost. */
static void move_to(struct walk *walk, const struct rs_region_stats *target, uint64_t tick)
{
    double time = advance(walk, tick);
    struct event_row row = {.start = time, .end = time};
    while (walk->region != target) {
        const struct rs_region_stats *step = target;
        while (step && parent_of(walk, step) != walk->region)
            step = parent_of(walk, step);
        if (step) {
            walk->region = step;
            add_event(walk, RS_ENTRY_ENTER, &row);
        } else {
            add_event(walk, RS_ENTRY_LEAVE, &row);
            walk->region = parent_of(walk, walk->region);
        }
    }
}

/* Counts a recorded event. A thread's first tells which regions were open before it. */
static void note_event(struct walk *walk, const struct rs_region_stats *region_before)
{
    if (!walk->begun)
        move_to(walk, region_before, walk->opened);
    walk->begun = true;
    walk->recorded++;
}

static void read_boundary(struct walk *walk, const struct rs_region_entry *entry)
{
    const struct rs_region_stats *region = rs_rank_region(walk->rank, entry->region);
    if (!region || rs_rank_is_folded_within(walk->rank, entry->region) ||
        entry->tick < walk->opened || entry->tick > walk->closed)
        return;
    bool enters = entry->kind == RS_ENTRY_ENTER;
    note_event(walk, enters ? parent_of(walk, region) : region);
    move_to(walk, enters ? region : parent_of(walk, region), entry->tick);
}

static void add_transfer(const struct walk *walk, const struct rs_transfer_entry *entry)
{
    if (entry->transfer >= RS_COUNT_OF(transfer_names))
        return;
    bool collective =
        entry->transfer == RS_TRANSFER_COLLECTIVE || entry->transfer == RS_TRANSFER_COLLECTIVE_DONE;
    struct transfer_row row = {
        .rank = walk->rank->rank,
        .event = walk->tables->event_count - 1,
        .kind = walk->transfer_texts[entry->transfer],
        .pending = entry->pending != 0,
        .synchronous = entry->synchronous != 0,
        .wildcard = entry->wildcard != 0,
        .peer = entry->peer < 0 ? -1 : entry->peer,
        .tag = collective || entry->transfer == RS_TRANSFER_ONE_SIDED ? -1 : entry->tag_or_members,
        .members = collective ? entry->tag_or_members : -1,
        .comm = entry->comm,
        .bytes = entry->bytes,
        .order = entry->order,
        .posted = rs_trace_seconds(walk->rank, entry->posted),
    };
    rs_table_append(walk->tables->transfers, &row);
    walk->tables->transfer_count++;
}

static void read_call(struct walk *walk, const struct rs_call_entry *entry)
{
    const struct rs_call_row *counted =
        RS_VIEW_GET(walk->rank->view, entry->call, RS_BLOCK_CALL, struct rs_call_row);
    const struct rs_call *call = rs_rank_call(walk->rank, entry->call);
    size_t transfer_count = walk->transfer_count;
    walk->transfer_count = 0;
    if (!counted || !call || call->category == RS_CATEGORY_LIFECYCLE ||
        entry->start > walk->closed || (entry->end < walk->opened && !transfer_count))
        return;

    note_event(walk, rs_rank_region(walk->rank, counted->region));
    struct event_row row = {.function = call->function,
                            .site = call->place.site,
                            .caller = call->place.caller,
                            .count = 1};
    row.start = advance(walk, entry->start);
    row.end = advance(walk, entry->end);
    if (entry->kind == RS_ENTRY_POLLS) {
        const struct rs_polls_entry *polls = (const struct rs_polls_entry *)entry;
        double between = row.end - row.start - rs_rank_seconds(walk->rank, polls->ticks);
        row.count = (int64_t)polls->count;
        row.between = polls->count > 1 && between > 0 ? between : 0;
    }
    add_event(walk, entry->kind, &row);
    for (size_t i = 0; i < transfer_count; i++)
        add_transfer(walk, &walk->transfers[i]);
}

static void read_chunk(struct walk *walk, const struct rs_trace_chunk_block *chunk)
{
    size_t words = RS_BLOCK_ITEMS(chunk, entries);
    for (size_t at = 0; at < words;) {
        const void *entry = &chunk->entries[at];
        uint32_t kind = *(const uint32_t *)entry;
        if (kind == 0 || kind >= RS_ENTRY_KINDS)
            return;
        at += entry_sizes[kind] / sizeof *chunk->entries;
        if (at > words)
            return;
        if (kind == RS_ENTRY_TRANSFER) {
            walk->transfers = rs_reserve(walk->transfers, &walk->transfer_capacity,
                                         walk->transfer_count + 1, sizeof *walk->transfers);
            walk->transfers[walk->transfer_count++] = *(const struct rs_transfer_entry *)entry;
        } else if (kind == RS_ENTRY_ENTER || kind == RS_ENTRY_LEAVE) {
            read_boundary(walk, entry);
        } else {
            read_call(walk, entry);
        }
    }
}

static int by_thread(const void *first, const void *second)
{
    const struct rs_block *a = *(const struct rs_block *const *)first;
    const struct rs_block *b = *(const struct rs_block *const *)second;
    return a->thread != b->thread ? a->thread - b->thread : (a->id > b->id) - (a->id < b->id);
}

int64_t rs_event_tables_add(struct rs_event_tables *tables, const struct rs_rank *rank,
                            uint64_t opened, uint64_t closed)
{
    struct walk walk = {.tables = tables, .rank = rank, .opened = opened, .closed = closed};
    for (size_t i = 0; i < RS_COUNT_OF(entry_names); i++)
        walk.entry_texts[i] = rs_intern(entry_names[i]);
    for (size_t i = 0; i < RS_COUNT_OF(transfer_names); i++)
        walk.transfer_texts[i] = rs_intern(transfer_names[i]);

    const struct rs_trace_chunk_block **chunks =
        rs_allocate(rank->view->block_count, sizeof *chunks);
    size_t count = 0;
    RS_VIEW_EACH (rank->view, RS_BLOCK_TRACE_CHUNK, struct rs_trace_chunk_block, chunk)
        chunks[count++] = chunk;
    qsort(chunks, count, sizeof *chunks, by_thread);

    for (size_t i = 0; i < count;) {
        walk.thread = chunks[i]->block.thread;
        walk.begun = false;
        walk.now = opened;
        walk.transfer_count = 0;
        for (; i < count && chunks[i]->block.thread == walk.thread; i++)
            read_chunk(&walk, chunks[i]);
        move_to(&walk, NULL, closed);
    }
    free(chunks);
    free(walk.transfers);
    return walk.recorded;
}

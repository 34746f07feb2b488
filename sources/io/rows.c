#include "sources/io/rows.h"

#include "core/arena.h"
#include "core/record.h"
#include "core/slow.h"

#include <string.h>
#include <unistd.h>

uint64_t rs_io_other_bytes[RS_IO_WAYS];
RS_THREAD_LOCAL struct rs_io_own rs_io_own;

/* One that ran before the start has state waiting for it. It does not attach here: that runs other
 * sources' code, and this may be a signal handler, or the inside of malloc. */
static struct rs_thread *unattached_thread(void)
{
    pid_t tid = gettid();
    struct rs_thread *thread = rs_threads();
    while (thread && RS_GET(thread->tid) != tid)
        thread = thread->next;
    return thread;
}

static void start_timeline(struct rs_io_thread_block *block)
{
    for (size_t bin = 0; bin < RS_TIMELINE_BINS; bin++)
        for (enum rs_io_way way = RS_READ; way < RS_IO_WAYS; way++)
            __atomic_fetch_add(&rs_io_other_bytes[way], block->bins[bin].bytes[way],
                               __ATOMIC_RELAXED);
    memset(block->bins, 0, RS_TIMELINE_BINS * sizeof *block->bins);
    block->origin = rs_record->start_tick;
    block->bin_ticks = UINT64_C(1) << 20;
}

static void widen(struct rs_io_thread_block *block)
{
    for (size_t bin = 1; bin < RS_TIMELINE_BINS; bin++) {
        rs_io_bin_add(&block->bins[bin / 2], block->bins[bin]);
        block->bins[bin] = (struct rs_io_bin){0};
    }
    block->bin_ticks *= 2;
}

void rs_io_spread(uint64_t ticks, uint64_t end)
{
    RS_SLOW_PATH(NULL);
    struct rs_io_thread_block *block = rs_io_own.block;
    if (block->origin != rs_record->start_tick || !block->bin_ticks)
        start_timeline(block);
    end = rs_elapsed(block->origin, end);
    while (end / block->bin_ticks >= RS_TIMELINE_BINS)
        widen(block);
    for (uint64_t from = rs_elapsed(ticks, end), to; from < end; from = to) {
        to = (from / block->bin_ticks + 1) * block->bin_ticks;
        block->bins[from / block->bin_ticks].ticks += (to < end ? to : end) - from;
    }
    size_t count = end / block->bin_ticks + 1;
    rs_io_own.bin = &block->bins[count - 1];
    rs_io_own.bin_end = block->origin + count * block->bin_ticks;
    /* Never fewer: the clock may step back, and bins beyond those are empty. */
    if (block->block.filled < sizeof *block + count * sizeof *block->bins)
        __atomic_store_n(&block->block.filled, sizeof *block + count * sizeof *block->bins,
                         __ATOMIC_RELEASE);
}

static bool add_state(struct rs_thread *thread)
{
    const struct rs_block head = {.kind = RS_BLOCK_IO_THREAD, .thread = thread->number};
    size_t size = sizeof(struct rs_io_thread_block) + RS_TIMELINE_BINS * sizeof(struct rs_io_bin);
    struct rs_io_thread *state = rs_arena_allocate(sizeof *state);
    if (!state)
        return false;
    state->block = rs_record_append(&head, sizeof head, size, rs_io_source.room);
    if (!state->block && !(state->block = rs_arena_allocate(size))) {
        rs_arena_release(state, sizeof *state);
        return false;
    }
    rs_map_init(&state->rows);
    __atomic_store_n(&thread->state[rs_io_source.slot], state, __ATOMIC_RELEASE);
    return true;
}

struct rs_thread *rs_io_thread(void)
{
    if (rs_record->paused_since || (!rs_self && rs_io_own.is_foreign))
        return NULL;
    struct rs_thread *thread = rs_self ? rs_self : unattached_thread();
    if (!thread || (rs_io_own.totals && rs_io_own.block->origin == rs_record->start_tick))
        return thread;
    if (!rs_files_are_ours())
        return NULL;
    RS_SLOW_PATH(NULL);
    if (!rs_io_state(thread) && !add_state(thread))
        return NULL;
    rs_io_own.block = rs_io_state(thread)->block;
    rs_io_spread(0, rs_ticks());
    rs_io_own.totals = thread->row;
    return thread;
}

static struct rs_file_use_row *add_row(const struct rs_thread *thread, uint32_t file,
                                       uint32_t region, enum rs_file_layer layer, enum rs_room room)
{
    const struct rs_file_use_row row = {
        .block = {.kind = RS_BLOCK_FILE_USE, .thread = thread->number},
        .file = file,
        .region = region,
        .layer = layer};
    return rs_record_append(&row, sizeof row, sizeof row, room);
}

struct rs_file_use_row *rs_io_row(struct rs_thread *thread, struct rs_file_block *file,
                                  enum rs_file_layer layer)
{
    static bool is_full;
    if (file == &rs_no_file)
        return NULL;
    struct rs_io_thread *state = rs_io_state(thread);
    uint64_t use = (uint64_t)thread->region->id << 32 | layer;
    struct rs_file_use_row *row = rs_map_get(&state->rows, file->block.id, use);
    if (row)
        return row;
    if (!RS_GET(is_full) || !state->other[layer]) {
        if (!rs_files_are_ours())
            return NULL;
        RS_SLOW_PATH(NULL);
        row = add_row(thread, file->block.id, thread->region->id, layer, rs_io_source.room);
        if (row && rs_map_put(&state->rows, file->block.id, use, row))
            return row;
        RS_SET(is_full, true);
        if (!state->other[layer])
            state->other[layer] = add_row(thread, rs_other_file->block.id, 0, layer, RS_ROOM_SPARE);
    }
    __atomic_fetch_or(&file->flags, RS_FILE_INCOMPLETE, __ATOMIC_RELAXED);
    return state->other[layer];
}

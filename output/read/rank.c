#include "output/read/rank.h"

#include "base/command/memory.h"
#include "output/read/file_call.h"
#include "output/read/fold.h"
#include "output/read/listeners.h"
#include "output/symbols/routines.h"
#include "output/symbols/symbols.h"

#include <math.h>
#include <stdlib.h>

static double seconds_between(const struct rs_rank *rank, uint64_t start, uint64_t end)
{
    return end > start ? rs_rank_seconds(rank, end - start) : 0;
}

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* The position in calls or regions, or -1. */
static int32_t position_of(const struct rs_rank *rank, uint32_t id, unsigned kind)
{
    return rs_view_block(rank->view, id, kind, 0) ? (int32_t)rank->resolved[id] : -1;
}

const struct rs_call *rs_rank_call(const struct rs_rank *rank, uint32_t call_row)
{
    int32_t position = position_of(rank, call_row, RS_BLOCK_CALL);
    return position < 0 ? NULL : (struct rs_call *)rank->call_index.values + position;
}

static struct rs_region_stats *region_at(const struct rs_rank *rank, int32_t position)
{
    return position < 0 ? NULL : (struct rs_region_stats *)rank->region_index.values + position;
}

static struct rs_region_stats *region_of(const struct rs_rank *rank, uint32_t region_row)
{
    return region_at(rank, position_of(rank, region_row, RS_BLOCK_REGION));
}

const struct rs_region_stats *rs_rank_region(const struct rs_rank *rank, uint32_t region_row)
{
    return region_of(rank, region_row);
}

bool rs_rank_is_folded_within(const struct rs_rank *rank, uint32_t region_row)
{
    return rs_view_block(rank->view, region_row, RS_BLOCK_REGION, 0) &&
           rank->folds[region_row] == RS_FOLDED_WITHIN;
}

rs_text rs_rank_path(const struct rs_rank *rank, uint32_t region_row)
{
    const struct rs_region_stats *region = region_of(rank, region_row);
    return region ? region->path : 0;
}

rs_text rs_rank_function(const struct rs_rank *rank, uint32_t function_block)
{
    bool exists = rs_view_block(rank->view, function_block, RS_BLOCK_FUNCTION, 0);
    return exists ? rank->resolved[function_block] : 0;
}

rs_text rs_rank_name(const struct rs_rank *rank, uint32_t name_block)
{
    const struct rs_name_block *name = rs_view_block(rank->view, name_block, RS_BLOCK_NAME, 0);
    return name ? rs_symbols_name(name, rank->resolved).function : 0;
}

static struct rs_place place_of(const struct rs_rank *rank, const struct rs_site_block *site,
                                rs_text callee)
{
    return rs_site_is_scripts(rank->view, site) ? rs_symbols_script_place(rank->view, site)
                                                : rs_symbols_place(site, rank->resolved, callee);
}

struct rs_place rs_rank_place(const struct rs_rank *rank, uint32_t site_block)
{
    const struct rs_site_block *site = rs_view_block(rank->view, site_block, RS_BLOCK_SITE, 0);
    return site ? place_of(rank, site, 0) : (struct rs_place){0};
}

static void widen(double *min, double *max, double shortest, double longest)
{
    *min = fmin(*min, shortest);
    *max = fmax(*max, longest);
}

static struct rs_region_stats *add_region(struct rs_rank *rank, const struct rs_region_row *row)
{
    const struct rs_name_block *name = rs_view_block(rank->view, row->name, RS_BLOCK_NAME, 0);
    bool folded = rank->folds[row->block.id] != RS_KEPT;
    struct rs_location frame = folded ? (struct rs_location){.function = rs_intern("(other)")}
                                      : rs_symbols_name(name, rank->resolved);
    const uint32_t key[] = {row->block.thread,
                            rs_join_path(rs_rank_path(rank, row->parent), frame.function)};
    rank->resolved[row->block.id] = rs_index_add(&rank->region_index, key, sizeof key);
    struct rs_region_stats *region = region_of(rank, row->block.id);
    if (!region->path)
        *region = (struct rs_region_stats){
            .rank = rank->rank,
            .thread = row->block.thread,
            .path = key[1],
            .name = frame.function,
            .file = frame.file,
            .line = frame.line > 0 ? frame.line : -1,
            .parent = position_of(rank, row->parent, RS_BLOCK_REGION),
            .time_min = NAN,
            .time_max = NAN,
        };
    region->quality |= (rank->quality & RS_QUALITY_TOO_LOW) |
                       (name->flags & RS_NAME_THROTTLED ? RS_QUALITY_THROTTLED : 0) |
                       (name->flags & RS_NAME_OVERLAPPED ? RS_QUALITY_OVERLAPPED : 0) |
                       (name->flags & RS_NAME_LAUNCH ? RS_QUALITY_LAUNCH : 0) |
                       (name->flags & RS_NAME_OTHER || folded ? RS_QUALITY_FOLDED : 0);
    rank->quality |= region->quality & RS_QUALITY_FOLDED;
    /* Children that overlap leave the parent's self time too low. */
    if (name->flags & RS_NAME_OVERLAPPED && region->parent >= 0)
        region_at(rank, region->parent)->quality |= RS_QUALITY_OVERLAPPED;
    return region;
}

static void load_region(struct rs_rank *rank, const struct rs_region_row *row)
{
    if (rs_rank_is_folded_within(rank, row->block.id)) {
        rank->resolved[row->block.id] = rank->resolved[row->parent];
        region_of(rank, row->parent)->count += row->count;
        return;
    }
    struct rs_region_stats *region = add_region(rank, row);
    region->count += row->count;
    region->time += rs_rank_seconds(rank, row->ticks);
    if (row->min <= row->max)
        widen(&region->time_min, &region->time_max, rs_rank_seconds(rank, row->min),
              rs_rank_seconds(rank, row->max));
    if (row->started) {
        double open = seconds_between(rank, row->started, rank->end_tick);
        region->time += open;
        widen(&region->time_min, &region->time_max, open, open);
        region->quality |= rank->finished ? 0 : RS_QUALITY_OPEN;
    }
}

static struct rs_call *add_call(struct rs_rank *rank, const struct rs_call_row *row)
{
    const struct rs_function_block *function =
        rs_view_block(rank->view, row->function, RS_BLOCK_FUNCTION, 0);
    const struct rs_site_block *site = rs_view_block(rank->view, row->site, RS_BLOCK_SITE, 0);
    rs_text callee = function->traits & RS_TRAIT_MPI ? rank->resolved[row->function] : 0;
    struct rs_place place =
        site ? place_of(rank, site, callee) : (struct rs_place){.site = rs_intern("(other)")};
    const uint32_t key[] = {row->block.thread,
                            rs_rank_path(rank, row->region),
                            rank->resolved[row->function],
                            place.site,
                            place.caller,
                            place.callers};
    uint32_t known = rank->call_index.count;
    uint32_t position = rs_index_add(&rank->call_index, key, sizeof key);
    struct rs_call *call = (struct rs_call *)rank->call_index.values + position;
    rank->resolved[row->block.id] = position;
    if (position == known)
        *call = (struct rs_call){
            .rank = rank->rank,
            .thread = row->block.thread,
            .region = key[1],
            .function = key[2],
            .place = place,
            .activity = function->activity,
            .category = function->category,
            .traits = function->traits,
            .quality = (rank->quality & RS_QUALITY_TOO_LOW) | (row->site ? 0 : RS_QUALITY_FOLDED),
            .time_min = NAN,
            .time_max = NAN,
        };
    return call;
}

static void add_time(const struct rs_call *call, double time, double *mpi_time, double *call_time)
{
    *mpi_time += call->traits & RS_TRAIT_MPI ? time : 0;
    *call_time += time;
}

static void load_call(struct rs_rank *rank, const struct rs_call_row *row,
                      struct rs_thread_calls *times)
{
    struct rs_call *call = add_call(rank, row);
    double time = rs_rank_seconds(rank, row->ticks);
    uint64_t received = row->bytes_recv + row->bytes_recv_elsewhere;
    unsigned quality = (row->flags & RS_CALL_TIME_SAMPLED ? RS_QUALITY_TIME_SAMPLED : 0) |
                       (row->flags & RS_CALL_BYTES_ESTIMATED ? RS_QUALITY_BYTES_ESTIMATED : 0);
    call->quality |= quality;
    call->count += row->count;
    call->empty_polls += row->empty_polls;
    call->bytes_sent += row->bytes_sent;
    call->bytes_recv += received;
    call->time += time;
    call->time_before += rs_rank_seconds(rank, row->ticks_before);
    call->time_before_loops += rs_rank_seconds(rank, row->ticks_before_loops);
    if (row->min <= row->max)
        widen(&call->time_min, &call->time_max, rs_rank_seconds(rank, row->min),
              rs_rank_seconds(rank, row->max));

    if (call->category == RS_CATEGORY_ALLOCATION)
        received = 0;
    rank->quality |= quality;
    rank->bytes_sent += row->bytes_sent;
    rank->bytes_recv += received;
    if (call->category != RS_CATEGORY_LIFECYCLE)
        rs_thread_calls_add(times, call, time);

    struct rs_region_stats *region = region_of(rank, row->region);
    if (region) {
        region->quality |= quality;
        region->mpi_count += call->traits & RS_TRAIT_MPI ? row->count : 0;
        region->call_count += row->count;
        add_time(call, time, &region->mpi_time, &region->call_time);
        region->bytes_sent += row->bytes_sent;
        region->bytes_recv += received;
    }
}

/* Calls that lost their region may have been in any of their thread's. */
static void mark_regions_short_of_calls(struct rs_rank *rank, size_t threads)
{
    bool *lost = rs_allocate(threads, sizeof *lost);
    RS_VIEW_EACH (rank->view, RS_BLOCK_CALL, struct rs_call_row, row)
        lost[row->block.thread] |= (row->flags & RS_CALL_REGION_LOST) != 0;
    for (int32_t position = 0; position < (int32_t)rank->region_index.count; position++) {
        struct rs_region_stats *region = region_at(rank, position);
        if ((size_t)region->thread < threads && lost[region->thread])
            region->quality |= RS_QUALITY_DROPPED;
    }
    free(lost);
}

/* Children come after their parents, so one backward pass sums the tree. */
static void sum_regions(struct rs_rank *rank)
{
    for (int32_t position = (int32_t)rank->region_index.count - 1; position >= 0; position--) {
        struct rs_region_stats *region = region_at(rank, position);
        struct rs_region_stats *parent = region_at(rank, region->parent);
        region->self_time = fmax(0, region->self_time + region->time);
        /* Sites that poll in one loop are estimated apart, and their errors add up. */
        if (region->quality & RS_QUALITY_TIME_SAMPLED) {
            region->mpi_time = fmin(region->mpi_time, region->time);
            region->call_time = fmin(region->call_time, region->time);
        }
        region->work_time = region->time - region->call_time;
        region->entered |= region->count || region->time > 0 || region->call_count;
        if (!parent)
            continue;
        parent->entered |= region->entered;
        parent->quality |= region->quality & (RS_QUALITY_TIME_SAMPLED | RS_QUALITY_BYTES_ESTIMATED);
        parent->self_time -= region->time;
        parent->mpi_count += region->mpi_count;
        parent->mpi_time += region->mpi_time;
        parent->call_count += region->call_count;
        parent->call_time += region->call_time;
        parent->bytes_sent += region->bytes_sent;
        parent->bytes_recv += region->bytes_recv;
    }
}

static uint64_t last_sign_of_life(const struct rs_view *view)
{
    const struct rs_record_header *header = view->header;
    uint64_t last = later(later(header->start_tick, header->end_tick), header->alive_tick);
    RS_VIEW_EACH (view, RS_BLOCK_THREAD, struct rs_thread_row, thread)
        last = later(last, later(thread->call_start, thread->call_end));
    RS_VIEW_EACH (view, RS_BLOCK_REGION, struct rs_region_row, region)
        last = later(last, region->started);
    return last;
}

/* A call in flight is in no row yet, but its time counts. */
static void load_thread(struct rs_rank *rank, const struct rs_thread_row *thread, uint64_t last,
                        struct rs_thread_calls *times)
{
    const struct rs_call *call = rs_rank_call(rank, thread->in_flight.call);
    uint64_t since =
        later(later(thread->call_start, thread->call_end), rank->view->header->start_tick);
    bool counts = !call || call->category != RS_CATEGORY_LIFECYCLE;
    double time = counts ? seconds_between(rank, since, rank->end_tick) : 0;
    if (call) {
        rs_thread_calls_add(times, call, time);
        struct rs_region_stats *region = region_of(rank, thread->region);
        if (region)
            add_time(call, time, &region->mpi_time, &region->call_time);
    }

    bool is_main = thread->block.thread == 0, none_in_call = !rank->position.call;
    struct rs_file_place file = rs_file_call_of(rank->view, thread);
    bool tells_more = call || file.function ? is_main || none_in_call : is_main && none_in_call;
    if (rank->finished || !tells_more)
        return;
    rank->position = (struct rs_position){
        .call = call ? call->function : file.function,
        .site = call ? call->place.site : 0,
        .caller = call ? call->place.caller : 0,
        .region = rs_rank_path(rank, thread->region),
        .path = file.path,
        .peer = call ? thread->in_flight.peer : RS_PEER_NONE,
        .category = call ? call->category : RS_CATEGORY_OTHER,
        .time = seconds_between(rank, since, last),
    };
    rank->position_thread = thread;
}

static const char *state_name(enum rs_record_state state, bool alive)
{
    switch (state) {
    case RS_STATE_FINISHED:
        return "finalized";
    case RS_STATE_EXITED:
        return "exited";
    case RS_STATE_ABORTED:
        return "aborted";
    default:
        return alive ? "running" : "killed";
    }
}

/* One more than the highest thread number that a row has. */
static size_t thread_limit(const struct rs_view *view)
{
    size_t highest = 0;
    RS_VIEW_EACH (view, RS_BLOCK_THREAD, struct rs_block, block)
        highest = later(highest, block->thread);
    RS_VIEW_EACH (view, RS_BLOCK_CALL, struct rs_block, block)
        highest = later(highest, block->thread);
    return highest + 1;
}

static void load_rows(struct rs_rank *rank, uint64_t last)
{
    const struct rs_view *view = rank->view;
    size_t threads = thread_limit(view);
    struct rs_thread_calls *times = rs_allocate(threads, sizeof *times);
    RS_VIEW_EACH (view, RS_BLOCK_MODULE, struct rs_module_block, module)
        rank->resolved[module->block.id] = rs_symbols_module(module);
    RS_VIEW_EACH (view, RS_BLOCK_FUNCTION, struct rs_block, block)
        rank->resolved[block->id] = rs_intern(((const struct rs_function_block *)block)->name);
    rank->folds = rs_fold_regions(view, rank->resolved, rank->end_tick);
    RS_VIEW_EACH (view, RS_BLOCK_REGION, struct rs_region_row, row)
        load_region(rank, row);
    RS_VIEW_EACH (view, RS_BLOCK_CALL, struct rs_call_row, row)
        load_call(rank, row, &times[row->block.thread]);
    RS_VIEW_EACH (view, RS_BLOCK_THREAD, struct rs_thread_row, row) {
        load_thread(rank, row, last, &times[row->block.thread]);
        rank->threads++;
    }
    mark_regions_short_of_calls(rank, threads);
    sum_regions(rank);
    rs_find_listeners(view, rank->call_index.values, rank->call_index.count, times, threads);
    for (size_t thread = 0; thread < threads; thread++) {
        rank->mpi_time += times[thread].mpi;
        if (times[thread].listens) {
            rank->listening_time += times[thread].mpi;
            continue;
        }
        rank->thread_mpi_time =
            fmin(rank->wall_time, fmax(rank->thread_mpi_time, times[thread].mpi));
        if (times[rank->leading_thread].listens ||
            times[thread].calls > times[rank->leading_thread].calls)
            rank->leading_thread = (int32_t)thread;
    }
    rank->work_time =
        fmax(0, rank->wall_time - rank->paused_time - times[rank->leading_thread].calls);
    free(times);
}

void rs_rank_load(struct rs_rank *rank, const struct rs_view *view, bool alive)
{
    const struct rs_record_header *header = view->header;
    uint64_t last = last_sign_of_life(view);
    *rank = (struct rs_rank){
        .view = view,
        .rank = header->rank,
        .host = rs_intern(header->host),
        .state = rs_intern(state_name(header->state, alive)),
        .finished = header->state == RS_STATE_FINISHED,
        .end_tick = header->end_tick ? header->end_tick : last,
        .seconds_per_tick = 1 / header->ticks_per_second,
        .quality = (header->flags & RS_RECORD_FULL ? RS_QUALITY_FOLDED : 0) |
                   (header->flags & RS_RECORD_DROPPED ? RS_QUALITY_DROPPED : 0) |
                   (header->flags & RS_RECORD_UNSEEN ? RS_QUALITY_UNSEEN : 0),
        .position = {.peer = RS_PEER_NONE, .time = NAN},
        .call_index = {.value_size = sizeof(struct rs_call)},
        .region_index = {.value_size = sizeof(struct rs_region_stats)},
        .resolved = rs_allocate(view->block_count + (size_t)1, sizeof *rank->resolved),
    };
    rank->wall_time = seconds_between(rank, header->start_tick, rank->end_tick);
    rank->paused_time = rs_rank_seconds(rank, header->paused_ticks);
    if (header->paused_since)
        rank->paused_time += seconds_between(rank, header->paused_since, rank->end_tick);
    load_rows(rank, last);
    rank->calls = rank->call_index.values;
    rank->call_count = rank->call_index.count;
    rank->regions = rank->region_index.values;
    rank->region_count = rank->region_index.count;
}

void rs_rank_free(struct rs_rank *rank)
{
    rs_index_free(&rank->call_index);
    rs_index_free(&rank->region_index);
    free(rank->resolved);
    free(rank->folds);
}

void rs_rank_forget_all(void)
{
    rs_labels_forget_all();
    rs_routines_forget_all();
    rs_symbols_forget_all();
    rs_text_forget_all();
}

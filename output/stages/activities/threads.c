#include "output/stages/activities/threads.h"

#include "base/formats/openmp.h"
#include "base/formats/scheduler.h"

#include <math.h>

/* Of the run. A thread that is runnable for less is a helper, and needs no core of its own. */
static const double least_activity = 0.1;

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static double seconds_since(const struct rs_rank *rank, uint64_t tick)
{
    return tick < rank->end_tick ? rs_rank_seconds(rank, rank->end_tick - tick) : 0;
}

double rs_row_time(const struct rs_rank *rank, const struct rs_thread_row *row,
                   enum rs_activity activity)
{
    const struct rs_call *call = rs_rank_call(rank, row->in_flight.call);
    double time = rs_rank_seconds(rank, row->ticks[activity]);
    if (row->in_flight.activity != activity || (call && call->category == RS_CATEGORY_LIFECYCLE))
        return time;
    uint64_t since = later(row->call_start, row->call_end);
    return time + seconds_since(rank, later(since, rank->view->header->start_tick));
}

struct blocks {
    const struct rs_thread_row *row;
    const struct rs_schedule_row *schedule;
    const struct rs_team_thread_block *team;
    bool polls_are_sampled;
};

static double life_of(const struct rs_rank *rank, const struct blocks *blocks)
{
    const struct rs_schedule_row *schedule = blocks->schedule;
    if (blocks->row->block.thread == 0 || !schedule)
        return rank->wall_time;
    double life = rs_rank_seconds(rank, schedule->lived);
    return fmin(rank->wall_time, life + (schedule->born ? seconds_since(rank, schedule->born) : 0));
}

/* Returns what was there to take. */
static double take(double *rest, double time)
{
    time = fmin(fmax(0, time), *rest);
    *rest -= time;
    return time;
}

static bool is_worker(const struct blocks *blocks)
{
    return blocks->team && blocks->team->is_worker;
}

/* A worker's core idles while the runtime has no thread for it. But libgomp makes new workers for
 * each nested team while the old ones are still ending, and those take no further cores. Returns
 * the share of the time without a thread in which there was a core. */
static double idle_share(const struct rs_rank *rank, const struct blocks *all, size_t count)
{
    double in_teams = 0, at_once = 0, unborn = 0;
    for (const struct blocks *blocks = all; blocks < all + count; blocks++)
        if (blocks->row && blocks->team) {
            in_teams++;
            at_once = fmax(at_once, blocks->team->most_at_once);
            unborn += is_worker(blocks) ? rank->wall_time - life_of(rank, blocks) : 0;
        }
    double surplus = fmax(0, in_teams - at_once) * rank->wall_time;
    return unborn > surplus ? 1 - surplus / unborn : 0;
}

static struct rs_thread_times split(const struct rs_rank *rank, const struct blocks *blocks,
                                    double idle)
{
    static const struct rs_schedule_row unknown;
    const struct rs_schedule_row *schedule = blocks->schedule ? blocks->schedule : &unknown;
    double alive = life_of(rank, blocks);
    double life = is_worker(blocks) ? alive + idle * (rank->wall_time - alive) : alive;
    double share = rank->wall_time > 0 ? life / rank->wall_time : 1;
    struct rs_thread_times thread = {.thread = blocks->row->block.thread,
                                     .life = life,
                                     .cpu_time = (double)schedule->cpu_ns * 1e-9,
                                     .ready_time = (double)schedule->ready_ns * 1e-9,
                                     .seats = is_worker(blocks) ? share : blocks->team != NULL,
                                     .is_worker = is_worker(blocks),
                                     .polls_are_sampled = blocks->polls_are_sampled};
    double rest = thread.life, *times = thread.times;
    double paused = rank->paused_time * share;
    for (enum rs_activity activity = RS_ACTIVITY_MPI; activity < RS_ACTIVITIES; activity++) {
        double time = rs_row_time(rank, blocks->row, activity) -
                      rs_rank_seconds(rank, schedule->ticks_before[activity]);
        /* A worker's core idles before the runtime makes it, and its wait goes on in a pause. */
        if (activity == RS_ACTIVITY_OPENMP && thread.is_worker)
            time += thread.life - alive - paused;
        times[activity] = take(&rest, time);
    }
    times[RS_ACTIVITY_PAUSED] = take(&rest, paused);

    /* As shares, since the last look at a killed thread was some time before its end. */
    double scale = schedule->outside_ns ? rest / (double)schedule->outside_ns : 0;
    times[RS_ACTIVITY_BLOCKED] = take(&rest, scale * (double)schedule->absent_ns[RS_ASLEEP]);
    times[RS_ACTIVITY_CPU_WAIT] = take(&rest, scale * (double)schedule->absent_ns[RS_READY]);
    /* A call that a cancellation or a jump left is in no total, and its sleep is no computing. */
    if (schedule->outside_ns && (rank->finished || !schedule->born))
        times[RS_ACTIVITY_BLOCKED] += take(&rest, rest - thread.cpu_time);
    times[RS_ACTIVITY_COMPUTE] = rest;
    return thread;
}

static struct blocks *blocks_of(struct rs_index *index, uint16_t thread)
{
    return rs_index_at(index, &thread, sizeof thread);
}

void rs_split_threads(const struct rs_rank *rank, struct rs_index *threads)
{
    struct rs_index index = {.value_size = sizeof(struct blocks)};
    RS_VIEW_EACH (rank->view, RS_BLOCK_THREAD, struct rs_thread_row, row)
        blocks_of(&index, row->block.thread)->row = row;
    RS_VIEW_EACH (rank->view, RS_BLOCK_SCHEDULE, struct rs_schedule_row, row)
        blocks_of(&index, row->block.thread)->schedule = row;
    RS_VIEW_EACH (rank->view, RS_BLOCK_TEAM_THREAD, struct rs_team_thread_block, team)
        blocks_of(&index, team->block.thread)->team = team;
    for (size_t i = 0; i < rank->call_count; i++)
        if (rank->calls[i].quality & RS_QUALITY_TIME_SAMPLED)
            blocks_of(&index, (uint16_t)rank->calls[i].thread)->polls_are_sampled = true;
    double idle = idle_share(rank, index.values, index.count);
    for (uint32_t i = 0; i < index.count; i++) {
        const struct blocks *blocks = (const struct blocks *)index.values + i;
        if (blocks->row)
            *(struct rs_thread_times *)rs_index_at(threads, rs_index_key(&index, i),
                                                   sizeof(uint16_t)) = split(rank, blocks, idle);
    }
    rs_index_free(&index);
}

/* Threads that take turns need one core between them, and any that overlap need one each. */
static unsigned cores_needed(double wall_time, const struct rs_thread_times *threads, size_t count)
{
    double runnable = 0, active = 0, in_teams = 0;
    for (const struct rs_thread_times *thread = threads; thread < threads + count; thread++) {
        double share = fmin(1, (thread->cpu_time + thread->ready_time) / wall_time);
        runnable += share;
        active += thread->seats > 0 ? thread->seats : share >= least_activity;
        if (thread->is_worker || thread->life >= (1 - least_activity) * wall_time)
            in_teams += thread->seats;
    }
    double overlapping = ceil(runnable - least_activity);
    return (unsigned)round(
        fmax(fmax(1, in_teams), overlapping > 1 ? fmax(active, overlapping) : 1));
}

unsigned rs_split_cores(const struct rs_rank *rank, const struct rs_thread_times *threads,
                        size_t count, double times[RS_ALL_ACTIVITIES])
{
    unsigned cores = rank->wall_time > 0 ? cores_needed(rank->wall_time, threads, count) : 1;
    double busy = 0, unpaused = cores * fmax(0, rank->wall_time - rank->paused_time);
    for (unsigned activity = 0; activity < RS_ALL_ACTIVITIES; activity++) {
        times[activity] = 0;
        for (size_t i = 0; i < count; i++)
            times[activity] += threads[i].times[activity];
        if (activity != RS_ACTIVITY_BLOCKED && activity != RS_ACTIVITY_PAUSED)
            busy += times[activity];
    }
    /* Threads that sleep in calls may be more than the cores. */
    for (unsigned activity = 0; busy > unpaused && activity < RS_ALL_ACTIVITIES; activity++)
        times[activity] *= unpaused / busy;
    times[RS_ACTIVITY_BLOCKED] = fmax(0, unpaused - busy);
    times[RS_ACTIVITY_PAUSED] = cores * rank->wall_time - unpaused;
    return cores;
}

/* The tables activities and activity_totals, and the split of core time that opens the summary. */
#include "output/stages/activities/activities.h"
#include "output/stages/tables/columns.h"

#include <math.h>

static const double least_shown = 0.005; /* of the core time */
enum { BAR_WIDTH = 50 };

static const struct {
    const char *name, *label, *meaning;
    bool is_estimated;
} kinds[RS_ALL_ACTIVITIES] = {
    [RS_ACTIVITY_COMPUTE] = {"compute", "computing",
                             "on a CPU, outside MPI, file calls and OpenMP's waits", true},
    [RS_ACTIVITY_MPI] = {"mpi", "MPI", "in MPI's calls, other than those on files", false},
    [RS_ACTIVITY_IO] = {"io", "file I/O", "in calls on files, MPI's too", false},
    [RS_ACTIVITY_OPENMP] = {"openmp", "idle in OpenMP",
                            "waiting at a barrier, for a lock or for the next parallel region",
                            false},
    [RS_ACTIVITY_UPC] = {"upc", "UPC", "in UPC's calls", false},
    [RS_ACTIVITY_BLOCKED] = {"blocked", "blocked",
                             "asleep outside those calls, as on a timer, pipe, socket or mutex",
                             true},
    [RS_ACTIVITY_CPU_WAIT] = {"cpu_wait", "waiting for a CPU",
                              "ready to compute, while something else had the CPU", true},
    [RS_ACTIVITY_PAUSED] = {"paused", "paused", "not measured, under MPI_Pcontrol(0)", false},
};

struct row {
    int32_t rank, thread;
    rs_text activity, label, meaning, quality;
    double time, share, rank_share_min, rank_share_max;
    int32_t max_rank;
};

static const struct rs_column columns[] = {
    RS_RANK_COLUMN(struct row),
    RS_THREAD_COLUMN(struct row),
    RS_TEXT_COLUMN(struct row, activity,
                   "compute, mpi, io, openmp, upc, blocked, cpu_wait or paused"),
    RS_COLUMN(struct row, time, "s", "a main thread's rows sum to its rank's wall time"),
    RS_QUALITY_COLUMN(struct row),
};

static const struct rs_column total_columns[] = {
    RS_TEXT_COLUMN(struct row, activity, "as in activities"),
    RS_TEXT_COLUMN(struct row, label, "its name in reports"),
    RS_TEXT_COLUMN(struct row, meaning, "what a thread does in it"),
    RS_COLUMN(struct row, time, "s", "its part of the time of the cores that the threads need"),
    RS_COLUMN(struct row, share, "", "the same, over all of that core time"),
    RS_COLUMN(struct row, rank_share_min, "", "the least share on one rank"),
    RS_COLUMN(struct row, rank_share_max, "", "the greatest share on one rank"),
    RS_COLUMN(struct row, max_rank, "", "the first rank with that greatest"),
    RS_QUALITY_COLUMN(struct row),
};

struct total {
    uint32_t activity;
    unsigned quality;
    uint64_t cores;
    double time;
    struct rs_spread shares;
};

static const struct rs_field fields[] = {
    RS_FIELD(struct total, activity, KEY), RS_FIELD(struct total, quality, OR),
    RS_FIELD(struct total, cores, SUM),    RS_FIELD(struct total, time, SUM),
    RS_SPREAD_FIELD(struct total, shares),
};

struct state {
    struct rs_table *table;
    struct rs_totals *totals; /* in the order of `kinds` */
    struct rs_index threads;
    double core_time;
};

const struct rs_thread_times *rs_activities_of_rank(const struct rs_job *job, size_t *count)
{
    const struct state *state = rs_job_state(job, &rs_activities_stage);
    *count = state->threads.count;
    return state->threads.values;
}

const double *rs_main_thread_times(const struct rs_job *job)
{
    static const struct rs_thread_times none;
    const struct state *state = rs_job_state(job, &rs_activities_stage);
    const struct rs_thread_times *found =
        rs_index_find(&state->threads, &(uint16_t){0}, sizeof(uint16_t));
    return (found ? found : &none)->times;
}

const char *rs_activity_label(unsigned activity)
{
    return kinds[activity].label;
}

double rs_core_time(const struct rs_job *job, unsigned activity)
{
    const struct state *state = rs_job_state(job, &rs_activities_stage);
    return ((const struct total *)state->totals->items)[activity].time;
}

static void begin(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    state->table = RS_JOB_TABLE(job, "activities", "a thread's time in one activity", columns);
    state->totals = RS_JOB_TOTALS(job, struct total, fields, RS_FOR_END);
    state->threads.value_size = sizeof(struct rs_thread_times);
}

static unsigned quality_of(const struct rs_rank *rank, unsigned activity, bool polls_are_sampled)
{
    return (rank->quality & RS_QUALITY_TOO_LOW) |
           (kinds[activity].is_estimated ? RS_QUALITY_ESTIMATED : 0) |
           (activity == RS_ACTIVITY_MPI && polls_are_sampled ? RS_QUALITY_TIME_SAMPLED : 0);
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    struct state *state = memory;
    rs_index_clear(&state->threads);
    rs_split_threads(rank, &state->threads);
    size_t count;
    const struct rs_thread_times *threads = rs_activities_of_rank(job, &count);
    for (const struct rs_thread_times *thread = threads; thread < threads + count; thread++)
        for (unsigned activity = 0; activity < RS_ALL_ACTIVITIES; activity++) {
            if (thread->times[activity] <= 0)
                continue;
            unsigned quality = quality_of(rank, activity, thread->polls_are_sampled);
            rs_table_append(state->table, &(struct row){.rank = rank->rank,
                                                        .thread = thread->thread,
                                                        .activity = rs_intern(kinds[activity].name),
                                                        .quality = rs_quality_text(quality),
                                                        .time = thread->times[activity]});
        }

    double times[RS_ALL_ACTIVITIES];
    unsigned cores = rs_split_cores(rank, threads, count, times);
    for (unsigned activity = 0; activity < RS_ALL_ACTIVITIES; activity++) {
        double share = rank->wall_time > 0 ? times[activity] / (cores * rank->wall_time) : 0;
        unsigned quality = quality_of(rank, activity, rank->quality & RS_QUALITY_TIME_SAMPLED);
        rs_totals_add(state->totals, rank->rank,
                      &(struct total){activity, quality, cores, times[activity],
                                      rs_spread_of(rank->rank, share)});
    }
}

static void end(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    RS_EACH (state->totals, struct total, total)
        state->core_time += total->time;
    struct rs_table *table = RS_JOB_TABLE(
        job, "activity_totals", "an activity's part of the job's core time", total_columns);
    RS_EACH (state->totals, struct total, total)
        if (total->time > 0)
            rs_table_append(table,
                            &(struct row){.activity = rs_intern(kinds[total->activity].name),
                                          .label = rs_intern(kinds[total->activity].label),
                                          .meaning = rs_intern(kinds[total->activity].meaning),
                                          .quality = rs_quality_text(total->quality),
                                          .time = total->time,
                                          .share = total->time / state->core_time,
                                          .rank_share_min = total->shares.min,
                                          .rank_share_max = total->shares.max,
                                          .max_rank = total->shares.max_rank});
    rs_job_set_integer(job, "busy_threads", (int64_t)((struct total *)state->totals->items)->cores);
    rs_job_set_real(job, "compute_share",
                    rs_core_time(job, RS_ACTIVITY_COMPUTE) / state->core_time);
}

static void summary(void *memory, const struct rs_job *job, FILE *out)
{
    (void)job;
    static const char bar[BAR_WIDTH + 1] = "##################################################";
    const struct state *state = memory;
    uint64_t cores = ((const struct total *)state->totals->items)->cores;
    rs_text title = rs_intern_format("Core time of %s thread%s", rs_show_count((double)cores).text,
                                     cores == 1 ? "" : "s");
    struct rs_grid *grid =
        rs_grid_begin("lrrl", (const char *[]){rs_string(title), "share", "time", "(~ estimated)"});
    RS_EACH (state->totals, struct total, total) {
        double share = total->time / state->core_time;
        if (!(share >= least_shown))
            continue;
        unsigned doubts = RS_QUALITY_ESTIMATED | RS_QUALITY_TIME_SAMPLED;
        rs_grid_row(grid,
                    (const char *[]){kinds[total->activity].label,
                                     rs_marked(rs_show_percent(share), total->quality, doubts).text,
                                     rs_show_seconds(total->time).text,
                                     bar + BAR_WIDTH - lround(fmin(share, 1) * BAR_WIDTH)});
    }
    rs_grid_print(grid, out);
}

static void release(void *memory)
{
    rs_index_free(&((struct state *)memory)->threads);
}

const struct rs_stage rs_activities_stage = {
    sizeof(struct state), .begin = begin,      .rank = add_rank,  .end = end,
    .summary = summary,   .summary_place = 10, .release = release};

#include "output/stages/openmp/constructs.h"

#include "base/formats/openmp.h"
#include "output/stages/activities/threads.h"

#include <math.h>

static const struct rs_field fields[] = {
    RS_TEXT_FIELD(struct rs_construct, site, KEY),
    RS_TEXT_FIELD(struct rs_construct, caller, KEY),
    RS_FIELD(struct rs_construct, quality, OR),
    RS_FIELD(struct rs_construct, threads, MOST),
    RS_FIELD(struct rs_construct, count, SUM),
    RS_FIELD(struct rs_construct, time, SUM),
    RS_FIELD(struct rs_construct, work_time, SUM),
    RS_FIELD(struct rs_construct, barrier_time, SUM),
    RS_FIELD(struct rs_construct, lock_time, SUM),
    RS_FIELD(struct rs_construct, imbalance_time, SUM),
    RS_SPREAD_FIELD(struct rs_construct, spread),
};

struct rs_totals *rs_constructs_new(struct rs_job *job, enum rs_needed needed)
{
    return RS_JOB_TOTALS(job, struct rs_construct, fields, needed);
}

/* The body's first line is the directive's, wherever the compiler has put the call. Without lines,
 * the call is more likely to lie in a function that has a name. */
static struct rs_place place_of(const struct rs_rank *rank, const struct rs_construct_row *row)
{
    struct rs_place call = rs_rank_place(rank, row->site), body = rs_rank_place(rank, row->body);
    if (!call.site)
        return (struct rs_place){.site = rs_intern("(other)")};
    if (!body.site || strstr(rs_string(body.site), "+0x"))
        return call;
    const char *name = rs_string(body.caller), *suffix = strstr(name, "._omp_fn");
    body.caller = suffix && suffix > name && suffix[-1] != ' '
                      ? rs_intern_format("%.*s", (int)(suffix - name), name)
                      : call.caller;
    return body;
}

static void add(struct rs_totals *constructs, const struct rs_rank *rank,
                const struct rs_construct_row *row, const struct rs_construct_sums *sums,
                unsigned quality)
{
    struct rs_place place = place_of(rank, row);
    double all = rs_rank_seconds(rank, sums->team_ticks);
    double work = fmin(all, rs_rank_seconds(rank, sums->work_ticks));
    double locks = fmin(all - work, rs_rank_seconds(rank, sums->lock_ticks));
    double time = rs_rank_seconds(rank, sums->ticks);
    rs_totals_add(
        constructs, rank->rank,
        &(struct rs_construct){
            .site = place.site,
            .caller = place.caller,
            .quality = quality | (rank->quality & RS_QUALITY_DROPPED) |
                       (row->site ? 0 : RS_QUALITY_FOLDED),
            .threads = (int32_t)(sums->threads & INT32_MAX),
            .count = sums->count,
            .time = time,
            .work_time = work,
            .barrier_time = all - work - locks,
            .lock_time = locks,
            .imbalance_time = fmax(0, fmin(all, rs_rank_seconds(rank, sums->busiest_ticks)) - work),
            .spread = rs_spread_of(rank->rank, time)});
}

/* The teams of the open regions, by their starts. They hold threads, busiest_ticks for one thread
 * and work_ticks. */
static struct rs_index open_teams(const struct rs_rank *rank)
{
    struct rs_index teams = {.value_size = sizeof(struct rs_construct_sums)};
    struct rs_index waits = {.value_size = sizeof(double)};
    RS_VIEW_EACH (rank->view, RS_BLOCK_THREAD, struct rs_thread_row, row)
        *(double *)rs_index_at(&waits, &row->block.thread, sizeof row->block.thread) =
            rs_row_time(rank, row, RS_ACTIVITY_OPENMP);
    RS_VIEW_EACH (rank->view, RS_BLOCK_TEAM_THREAD, struct rs_team_thread_block, thread) {
        const double *waited =
            rs_index_at(&waits, &thread->block.thread, sizeof thread->block.thread);
        double within = fmax(0, *waited / rank->seconds_per_tick - (double)thread->waited_before);
        uint64_t ticks = thread->joined < rank->end_tick ? rank->end_tick - thread->joined : 0;
        uint64_t work = within < (double)ticks ? ticks - (uint64_t)within : 0;
        struct rs_construct_sums *team =
            rs_index_at(&teams, &thread->started, sizeof thread->started);
        team->threads++;
        team->work_ticks += work;
        team->busiest_ticks = work > team->busiest_ticks ? work : team->busiest_ticks;
    }
    rs_index_free(&waits);
    return teams;
}

void rs_constructs_read(struct rs_totals *constructs, const struct rs_rank *rank)
{
    struct rs_index teams = {0};
    RS_VIEW_EACH (rank->view, RS_BLOCK_CONSTRUCT, struct rs_construct_row, row) {
        if (row->sums.count)
            add(constructs, rank, row, &row->sums, 0);
        if (!row->started || row->started >= rank->end_tick)
            continue;
        if (!teams.value_size)
            teams = open_teams(rank);
        struct rs_construct_sums open =
            *(struct rs_construct_sums *)rs_index_at(&teams, &row->started, sizeof row->started);
        open.count = 1;
        open.ticks = rank->end_tick - row->started;
        open.team_ticks = open.threads * open.ticks;
        open.busiest_ticks *= open.threads;
        add(constructs, rank, row, &open, RS_QUALITY_OPEN);
    }
    rs_index_free(&teams);
}

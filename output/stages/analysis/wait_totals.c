#include "output/stages/analysis/wait_totals.h"

#include "base/command/print.h"
#include "output/stages/activities/activities.h"

#include <math.h>

static const double least_doubt = 0.01;      /* of the wall time */
static const double least_disturbance = 0.1; /* the same */

/* Seconds, of a rank or of all. */
struct sum {
    int32_t key;
    double wall, mpi; /* the latter without listening */
    double wait, missed, doubtful, without_cpu;
    double judged, unjudged; /* in the rows that have an estimate, and in the others */
};

static const struct rs_field sum_fields[] = {
    RS_FIELD(struct sum, key, KEY),         RS_FIELD(struct sum, wall, SUM),
    RS_FIELD(struct sum, mpi, SUM),         RS_FIELD(struct sum, wait, SUM),
    RS_FIELD(struct sum, missed, SUM),      RS_FIELD(struct sum, doubtful, SUM),
    RS_FIELD(struct sum, without_cpu, SUM), RS_FIELD(struct sum, judged, SUM),
};

struct named {
    rs_text name;
    double seconds;
};

static const struct rs_field most_fields[] = {RS_TEXT_FIELD(struct named, name, KEY),
                                              RS_FIELD(struct named, seconds, MOST)};
static const struct rs_field missed_fields[] = {RS_TEXT_FIELD(struct named, name, KEY),
                                                RS_FIELD(struct named, seconds, SUM)};

void rs_wait_totals_begin(struct rs_wait_totals *totals, struct rs_job *job)
{
    totals->ranks = RS_JOB_LIST(job, struct sum, RS_FOR_THIS_NODE);
    totals->most_work = RS_JOB_TOTALS(job, struct named, most_fields, RS_FOR_SHARED);
    totals->of_job = RS_JOB_TOTALS(job, struct sum, sum_fields, RS_FOR_END);
    totals->missed_by_function = RS_JOB_TOTALS(job, struct named, missed_fields, RS_FOR_END);
}

void rs_wait_totals_add_rank(struct rs_wait_totals *totals, const struct rs_job *job,
                             const struct rs_rank *rank)
{
    struct sum sum = {.wall = rank->wall_time, .mpi = rank->mpi_time - rank->listening_time};
    size_t count;
    const struct rs_thread_times *threads = rs_activities_of_rank(job, &count);
    for (size_t i = 0; i < count; i++)
        if (threads[i].thread == rank->leading_thread)
            sum.without_cpu = fmax(0, threads[i].ready_time);
    rs_list_add(totals->ranks, rank->rank, &sum);
    rs_totals_add(totals->most_work, rank->rank, &(struct named){0, rank->work_time});
}

double rs_most_work(const struct rs_wait_totals *totals)
{
    return ((const struct named *)totals->most_work->items)->seconds;
}

static struct sum *sum_at(const struct rs_wait_totals *totals, size_t position)
{
    return (struct sum *)totals->ranks->items + position;
}

void rs_wait_totals_add_row(struct rs_wait_totals *totals, const struct rs_sampled_row *row,
                            const struct rs_split *split)
{
    struct sum *sum = sum_at(totals, row->endpoint.position);
    *(isnan(split->wait) ? &sum->unjudged : &sum->judged) += row->seconds;
    sum->wait += isnan(split->wait) ? 0 : split->wait;
    sum->missed += split->missed;
    sum->doubtful += split->doubtful;
    if (split->missed > 0)
        rs_totals_add(totals->missed_by_function, totals->ranks->ranks[row->endpoint.position],
                      &(struct named){row->function, split->missed});
}

void rs_wait_totals_settle(struct rs_wait_totals *totals, struct rs_job *job)
{
    for (size_t i = 0; i < job->rank_count; i++) {
        const struct sum *sum = sum_at(totals, i);
        job->ranks[i].wait_time += sum->unjudged > 0 && sum->judged == 0 ? NAN : sum->wait;
        rs_totals_add(totals->of_job, job->ranks[i].rank, sum);
    }
}

static unsigned doubts_of(const struct sum *sum)
{
    double least = least_doubt * sum->wall;
    return (sum->missed > fmax(least, sum->wait / 10) ? RS_WAIT_PARTIAL : 0) |
           (sum->doubtful > fmax(least, sum->wait / 4) ? RS_WAIT_OVERRATED : 0) |
           (sum->without_cpu > least_disturbance * sum->wall ? RS_WAIT_DISTURBED : 0);
}

unsigned rs_wait_totals_doubts(const struct rs_wait_totals *totals, size_t position)
{
    return doubts_of(sum_at(totals, position));
}

rs_text rs_wait_quality(double wait_time, unsigned doubts)
{
    if (isnan(wait_time))
        return rs_intern("unavailable");
    return rs_intern_format("%s%s%s", doubts & RS_WAIT_PARTIAL ? "partial" : "estimated",
                            doubts & RS_WAIT_OVERRATED ? ",overrated" : "",
                            doubts & RS_WAIT_DISTURBED ? ",disturbed" : "");
}

static const struct sum *headline(const struct rs_wait_totals *totals, const struct rs_job *job)
{
    const struct sum *sum = totals->of_job->items;
    bool tells = sum->wait > 0 || (sum->judged > 0 && doubts_of(sum) & RS_WAIT_PARTIAL);
    return job->rank_count > 1 && tells && sum->mpi > 0 && sum->wall > 0 ? sum : NULL;
}

static struct rs_figure share(double part, double whole)
{
    return rs_show_percent(fmin(1, part / whole));
}

static rs_text most_missed(const struct rs_wait_totals *totals)
{
    const struct named *most = totals->missed_by_function->items;
    RS_EACH (totals->missed_by_function, struct named, each)
        most = each->seconds > most->seconds ? each : most;
    return most->name;
}

void rs_wait_totals_end(struct rs_wait_totals *totals, struct rs_job *job)
{
    const struct sum *sum = headline(totals, job);
    unsigned doubts = sum ? doubts_of(sum) : 0;
    rs_text *remark = totals->remarks;
    if (doubts & RS_WAIT_PARTIAL)
        *remark++ = rs_intern_format(
            "The waiting is a lower bound: another %s of the run may be waiting, mostly at %s.",
            share(sum->missed, sum->wall).text, rs_string(most_missed(totals)));
    if (doubts & RS_WAIT_OVERRATED)
        *remark++ = rs_intern_format(
            "The waiting may be too high: %s of the run could be slow or uneven transfers.",
            share(sum->doubtful, sum->wall).text);
    if (doubts & RS_WAIT_DISTURBED)
        *remark++ = rs_intern_format(
            "Ranks had no CPU for %s of the run, which counts as waiting or as work.",
            share(sum->without_cpu, sum->wall).text);
    rs_text note = totals->remarks[0];
    for (const rs_text *next = totals->remarks + 1; next < remark; next++)
        note = rs_intern_format("%s %s", rs_string(note), rs_string(*next));
    if (note)
        rs_job_note(job, "waiting", rs_string(note));
}

void rs_wait_totals_print(const struct rs_wait_totals *totals, const struct rs_job *job, FILE *out)
{
    const struct sum *sum = headline(totals, job);
    if (!sum)
        return;
    fprintf(out, "Waiting for late ranks is %s %s of the run, and %s of the time in MPI\n",
            doubts_of(sum) & RS_WAIT_PARTIAL ? "at least" : "an estimated",
            share(sum->wait, sum->wall).text, share(sum->wait, sum->mpi).text);
    for (size_t i = 0; i < RS_COUNT_OF(totals->remarks) && totals->remarks[i]; i++)
        fprintf(out, "  %s\n", rs_string(totals->remarks[i]));
}

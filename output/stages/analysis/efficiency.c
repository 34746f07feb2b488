/* The POP efficiencies of the job and of each region. */
#include "base/command/print.h"
#include "output/stages/activities/activities.h"

#include <math.h>

static const double least_idle = 0.25; /* of the run */

struct row {
    rs_text region;
    double load_balance, communication_efficiency, parallel_efficiency;
};

static const struct rs_column columns[] = {
    RS_TEXT_COLUMN(struct row, region, "the region's path; empty for the whole job"),
    /* Reports show these descriptions beside the figures. */
    RS_COLUMN(struct row, load_balance, "",
              "the mean rank's time outside MPI over the busiest rank's. Low: the work is uneven"),
    RS_COLUMN(struct row, communication_efficiency, "",
              "the busiest rank's time outside MPI over the wall time. Low: MPI holds up even "
              "that rank"),
    RS_COLUMN(struct row, parallel_efficiency, "",
              "the share of the time spent outside MPI: the product of the other two. 100% is "
              "ideal"),
};

struct tally {
    rs_text region;
    double work_sum, work_max, time_max;
};

static const struct rs_field fields[] = {
    RS_TEXT_FIELD(struct tally, region, KEY),
    RS_FIELD(struct tally, work_sum, SUM),
    RS_FIELD(struct tally, work_max, MOST),
    RS_FIELD(struct tally, time_max, MOST),
};

/* Of a rank's threads, the one that was in the region for longest counts. */
static const struct rs_field thread_fields[] = {
    RS_TEXT_FIELD(struct tally, region, KEY),
    RS_FIELD(struct tally, time_max, MOST),
    RS_FIELD(struct tally, work_max, ALONG),
    RS_FIELD(struct tally, work_sum, ALONG),
};

struct state {
    struct rs_totals *of_rank, *of_job; /* the first row is the whole run's */
    rs_text objection;
};

static void begin(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    state->of_rank = RS_JOB_TOTALS(job, struct tally, thread_fields, RS_FOR_THIS_NODE);
    state->of_job = RS_JOB_TOTALS(job, struct tally, fields, RS_FOR_END);
}

static void add(struct state *state, rs_text region, double time, double work)
{
    work = time > 0 ? fmax(0, work) : 0;
    rs_totals_add(state->of_rank, 0, &(struct tally){region, work, work, fmax(0, time)});
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    (void)job;
    struct state *state = memory;
    rs_totals_clear(state->of_rank);
    add(state, 0, rank->wall_time - rank->paused_time, rank->work_time);
    for (size_t i = 0; i < rank->region_count; i++)
        if (rank->regions[i].entered)
            add(state, rank->regions[i].path, rank->regions[i].time, rank->regions[i].work_time);
    RS_EACH (state->of_rank, struct tally, tally)
        rs_totals_add(state->of_job, rank->rank, tally);
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static struct row row_of(const struct tally *tally, const struct rs_job *job)
{
    double mean = tally->work_sum / (double)job->rank_count;
    return (struct row){tally->region, ratio(mean, tally->work_max),
                        ratio(tally->work_max, tally->time_max), ratio(mean, tally->time_max)};
}

/* POP takes all time outside MPI for useful work, so a job that only sleeps is efficient. */
static rs_text object(struct rs_job *job)
{
    double mpi_files = -rs_core_time(job, RS_ACTIVITY_MPI);
    for (size_t i = 0; i < job->rank_count; i++)
        mpi_files += job->ranks[i].mpi_time;
    double idle = rs_core_time(job, RS_ACTIVITY_BLOCKED) +
                  fmax(0, rs_core_time(job, RS_ACTIVITY_IO) - fmax(0, mpi_files));
    double busy = rs_core_time(job, RS_ACTIVITY_COMPUTE) + rs_core_time(job, RS_ACTIVITY_CPU_WAIT);
    if (idle <= busy / 2 || idle < least_idle * job->summed_wall_time)
        return 0;
    rs_text text = rs_intern_format(
        "Parallel efficiency does not apply: %s of what it takes for work is blocked or file I/O.",
        rs_show_percent(idle / (idle + busy)).text);
    rs_job_note(job, "efficiency", rs_string(text));
    return text;
}

static void end(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    state->objection = object(job);
    struct rs_table *table =
        RS_JOB_TABLE(job, "efficiency", "the POP efficiencies of the job or a region", columns);
    RS_EACH (state->of_job, struct tally, tally) {
        struct row row = row_of(tally, job);
        rs_table_append(table, &row);
    }
    struct row whole = row_of(state->of_job->items, job);
    rs_job_set_real(job, "load_balance", whole.load_balance);
    rs_job_set_real(job, "communication_efficiency", whole.communication_efficiency);
    rs_job_set_real(job, "parallel_efficiency", whole.parallel_efficiency);
}

static void summary(void *memory, const struct rs_job *job, FILE *out)
{
    const struct state *state = memory;
    struct row whole = row_of(state->of_job->items, job);
    if (job->rank_count > 1 && state->objection)
        fprintf(out, "\n%s\n", rs_string(state->objection));
    else if (job->rank_count > 1)
        fprintf(out, "\nParallel efficiency %s = load balance %s x communication efficiency %s\n",
                rs_show_percent(whole.parallel_efficiency).text,
                rs_show_percent(whole.load_balance).text,
                rs_show_percent(whole.communication_efficiency).text);
}

const struct rs_stage rs_efficiency_stage = {sizeof(struct state), .begin = begin,
                                             .rank = add_rank,     .end = end,
                                             .summary = summary,   .summary_place = 20};

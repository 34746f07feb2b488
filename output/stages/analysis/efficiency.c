#include "output/stages/analysis/efficiency.h"

#include "base/command/print.h"
#include "output/stages/analysis/work.h"

#include <math.h>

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

/* Of a rank's threads, the one that was in the region for longest counts. So a rank's figures are
 * held back until the next rank's come. */
struct tally {
    double outside_sum, outside_max, time_max;
    int32_t held_rank;
    double held_time, held_outside;
};

static void settle(struct tally *tally)
{
    tally->outside_sum += tally->held_outside;
    tally->outside_max = fmax(tally->outside_max, tally->held_outside);
    tally->time_max = fmax(tally->time_max, tally->held_time);
    tally->held_time = tally->held_outside = 0;
}

static void add(struct rs_efficiency *efficiency, rs_text path, int32_t rank, double time,
                double outside)
{
    struct tally *tally = rs_index_at(&efficiency->regions, &path, sizeof path);
    if (tally->held_rank != rank)
        settle(tally);
    tally->held_rank = rank;
    if (time > tally->held_time) {
        tally->held_time = time;
        tally->held_outside = fmax(0, outside);
    }
}

void rs_efficiency_begin(struct rs_efficiency *efficiency)
{
    efficiency->regions.value_size = sizeof(struct tally);
}

void rs_efficiency_add(struct rs_efficiency *efficiency, const struct rs_rank *rank)
{
    add(efficiency, 0, rank->rank, rank->wall_time - rank->paused_time, rank->work_time);
    for (size_t i = 0; i < rank->region_count; i++) {
        const struct rs_region_stats *region = &rank->regions[i];
        if (region->entered)
            add(efficiency, region->path, rank->rank, region->time, region->work_time);
    }
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static struct row row_of(const struct rs_efficiency *efficiency, uint32_t number, size_t ranks)
{
    const struct tally *tally = (const struct tally *)efficiency->regions.values + number;
    double mean = tally->outside_sum / (double)ranks;
    return (struct row){*(const rs_text *)rs_index_key(&efficiency->regions, number),
                        ratio(mean, tally->outside_max), ratio(tally->outside_max, tally->time_max),
                        ratio(mean, tally->time_max)};
}

void rs_efficiency_write(struct rs_efficiency *efficiency, struct rs_job *job)
{
    struct rs_table *table =
        RS_JOB_TABLE(job, "efficiency", "the POP efficiencies of the job or a region", columns);
    for (uint32_t i = 0; i < efficiency->regions.count; i++) {
        settle((struct tally *)efficiency->regions.values + i);
        struct row row = row_of(efficiency, i, job->rank_count);
        rs_table_append(table, &row);
    }
    struct row whole = row_of(efficiency, 0, job->rank_count);
    rs_job_set_real(job, "load_balance", whole.load_balance);
    rs_job_set_real(job, "communication_efficiency", whole.communication_efficiency);
    rs_job_set_real(job, "parallel_efficiency", whole.parallel_efficiency);
}

void rs_efficiency_print(const struct rs_efficiency *efficiency, const struct rs_job *job,
                         FILE *out)
{
    struct row whole = row_of(efficiency, 0, job->rank_count);
    fprintf(out, "Parallel efficiency %s = load balance %s x communication efficiency %s\n",
            rs_show_percent(whole.parallel_efficiency).text,
            rs_show_percent(whole.load_balance).text,
            rs_show_percent(whole.communication_efficiency).text);
}

void rs_efficiency_free(struct rs_efficiency *efficiency)
{
    rs_index_free(&efficiency->regions);
}
